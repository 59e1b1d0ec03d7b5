functions {
  vector gain(vector k, vector S, vector mu, real lam) {
    return lam * (mu[1] - mu[2]) * (S - k * mean(mu));
  }
}
data { int n; vector[n] x; }
transformed data {
  vector[n] k = linspaced_vector(n, 0, n - 1);
  vector[n] S = cumulative_sum(x) - x;
  real average = mean(x);
  real spread = mean(square(x - average));
}
parameters { vector[2] mu; real<lower=0> lam; }
model {
  mu ~ normal(0, sqrt(1000));
  lam ~ gamma(0.001, 0.001);
  target += 0.5 * n * (log(lam) - lam * (spread + square(average - mu[2])));
  target += log_sum_exp(gain(k, S, mu, lam));
}
generated quantities {
  real sigma = inv_sqrt(lam);
  real tau = categorical_logit_rng(gain(k, S, mu, lam)) - uniform_rng(0, 1);
}
