data { int n; vector[n] x; }
parameters { vector[2] mu; real<lower=0> lam; real<lower=0, upper=n> tau; }
transformed parameters { real sigma = inv_sqrt(lam); }
model {
  vector[n] level;
  for (t in 1:n) level[t] = t <= tau ? mu[1] : mu[2];
  mu ~ normal(0, sqrt(1000));
  lam ~ gamma(0.001, 0.001);
  x ~ normal(level, sigma);
}
