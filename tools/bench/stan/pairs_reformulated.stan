// Examples 1 and 2 from sufficient statistics. Example 1 has error sds of 0, and no y.
data { int n; array[n] vector[2] x; vector[2] error_sd; }
transformed data {
  vector[2] average = rep_vector(0, 2);
  matrix[2, 2] V = rep_matrix(0, 2, 2);
  for (i in 1:n) average += x[i] / n;
  for (i in 1:n) V += (x[i] - average) * (x[i] - average)' / n;
  int hidden = min(error_sd) > 0 ? n : 0;
}
parameters { vector[2] mu; vector<lower=0>[2] lam; real<lower=-1, upper=1> r; }
transformed parameters { vector[2] sigma = inv_sqrt(lam); }
model {
  vector[2] d = average - mu;
  vector[2] v = square(sigma) + square(error_sd);
  real c = r * prod(sigma);
  real det = prod(v) - square(c);
  mu ~ normal(0, sqrt(1000));
  lam ~ gamma(0.001, 0.001);
  target += -0.5 * n * (log(det) + (v[2] * (V[1, 1] + square(d[1])) + v[1] * (V[2, 2] + square(d[2]))
                                    - 2 * c * (V[1, 2] + prod(d))) / det);
}
generated quantities {
  array[hidden] vector[2] y;
  if (hidden) {
    matrix[2, 2] Sigma = quad_form_diag([[1, r], [r, 1]], sigma);
    matrix[2, 2] K = Sigma / add_diag(Sigma, square(error_sd));
    matrix[2, 2] L = cholesky_decompose(symmetrize_from_lower_tri(diag_post_multiply(K, square(error_sd))));
    for (i in 1:n) y[i] = multi_normal_cholesky_rng(mu + K * (x[i] - mu), L);
  }
}
