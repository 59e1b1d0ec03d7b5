data { int n; array[n] vector[2] x; vector[2] error_sd; }
parameters { vector[2] mu; vector<lower=0>[2] lam; real<lower=-1, upper=1> r; array[n] vector[2] y; }
transformed parameters { vector[2] sigma = inv_sqrt(lam); }
model {
  mu ~ normal(0, sqrt(1000));
  lam ~ gamma(0.001, 0.001);
  y ~ multi_normal(mu, quad_form_diag([[1, r], [r, 1]], sigma));
  for (i in 1:n) x[i] ~ normal(y[i], error_sd);
}
