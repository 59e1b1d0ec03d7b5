data { int n; vector[n] x; }
parameters { real mu; vector<lower=0>[n] lam; }
model {
  mu ~ normal(0, sqrt(1000));
  lam ~ gamma(0.001, 0.001);
  x ~ normal(mu, inv_sqrt(lam));
}
