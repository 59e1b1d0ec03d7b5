data { int n; vector[n] x; }
parameters { real mu; }
model {
  mu ~ normal(0, sqrt(1000));
  x ~ student_t(0.002, mu, 1);
}
generated quantities { array[n] real lam = gamma_rng(0.501, 0.001 + square(x - mu) / 2); }
