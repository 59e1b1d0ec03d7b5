import _thread
import os
import signal
import subprocess
import sys
import threading

import arviz as az
import numpy as np
import pymc as pm
import pymc.dims as pmd
import pytensor
import pytensor.tensor as pt
import pytest
from helpers import LIMIT, assert_mean
from pytensor.compile.ops import wrap_py
from scipy import stats
from scipy.special import gammaln, softmax

import lecture_utils as lu
from lecture_utils.diagnostics.results import samplers
from lecture_utils.sampling.fitting import SAMPLERS
from tools.examples import EXAMPLES


def normal_model(data=(1.0, 2.5, 4.0), prior_sd=10.0):
    with pm.Model() as model:
        mu = pm.Normal("mu", 0, pm.Data("prior_sd", prior_sd))
        pm.Normal("x", mu, 3, observed=pm.Data("data", np.array(data)))
    return model


def posterior_mean(data, prior_sd):
    return np.sum(data) / (len(data) + 9 / prior_sd**2)


def trusted(model, sampler="nuts", searched=True):
    """PyMC cannot unconstrain the draws of every model, and the verdict then says so."""
    idata = lu.sample(model, sampler, 0)
    assert lu.verdict(idata).trustworthy, idata.attrs["verdict"]
    assert ("search for other peaks failed" not in idata.attrs["verdict"]) == searched
    return idata


def test_an_unknown_sampler_gets_the_choices():
    with pytest.raises(ValueError, match='"nuts", "mh", "hmc", "textbook", not \'gibbs\''):
        lu.sample(normal_model(), "gibbs")


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_the_seed_fixes_the_draws_and_the_label_is_what_ran(sampler):
    model = EXAMPLES["correlation"].build()
    a, b, c = (lu.sample(model, sampler, s, draws=50, tune=500) for s in (1, 1, 2))
    assert a.posterior["mu"].equals(b.posterior["mu"])
    assert not a.posterior["mu"].equals(c.posterior["mu"])
    assert len(np.unique(a.posterior["mu"][:, -1, 0])) == 4
    assert samplers(a) == [sampler] * (sampler != "textbook")


def test_mh_is_pymcs_metropolis_and_nothing_else():
    with normal_model() as model:
        step = pm.Metropolis(blocked=True)
        plain = pm.sample(200, tune=200, step=step, chains=4, random_seed=3, quiet=True)
    ours = lu.sample(model, "mh", 3, draws=200, tune=200)
    assert np.allclose(ours.posterior["mu"], plain.posterior["mu"])


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_the_first_interrupt_stops_the_fit_and_the_next_fit_works(sampler):
    lu.sample(model := normal_model(), sampler, 0, draws=10, tune=10)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts deaf to it.
    threading.Timer(1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        lu.sample(model, sampler, 0, draws=1_000_000)
    assert lu.sample(model, sampler, 0, draws=10, tune=10).posterior.sizes["draw"] == 10


def test_new_data_get_their_own_answer():
    first, second = normal_model(), normal_model([7.0, 8, 9, 10, 11], 0.3)
    assert_mean(trusted(second).posterior["mu"], posterior_mean([7, 8, 9, 10, 11], 0.3))
    assert_mean(trusted(first).posterior["mu"], posterior_mean([1, 2.5, 4], 10))
    pm.set_data({"prior_sd": 0.5}, model=first)
    assert_mean(trusted(first).posterior["mu"], posterior_mean([1, 2.5, 4], 0.5))


@pytest.mark.parametrize("seed", range(8))
def test_a_decay_whose_gradient_overflows_far_from_the_fit(seed):
    t = np.linspace(0, 10, 25)
    y = np.random.default_rng(0).normal(5 * np.exp(-0.4 * t), 0.2)
    with pm.Model() as model:
        curve = pm.Normal("A", 0, 10) * np.exp(-pm.Normal("k", 0, 10) * t)
        pm.Normal("y", curve, pm.HalfNormal("s", 1), observed=y)
    idata = lu.sample(model, "nuts", seed)
    assert lu.verdict(idata).trustworthy, idata.attrs["verdict"]
    assert abs(idata.posterior["k"].mean() - 0.4) < 3 * idata.posterior["k"].std()


def test_lkj():
    with pm.Model() as model:
        pm.LKJCorr("c", n=2, eta=2)
    assert_mean(trusted(model, searched=False).posterior["c"][..., 1, 0] ** 2, 1 / 5)


@pytest.mark.parametrize("sampler", ["nuts", "mh", "textbook"])
def test_boolean_and_constant_deterministics_and_missing_values(sampler):
    with pm.Model() as model, pytest.warns(pm.exceptions.ImputationWarning):
        mu = pm.Normal("mu", 0, 1)
        pm.Deterministic("positive", mu > 0)
        pm.Deterministic("pinned", pt.stack([0.0, mu]))
        pm.Normal("x", mu, 1, observed=np.array([1, np.nan, 0.5]))
    posterior = trusted(model, sampler).posterior
    assert_mean(1.0 * posterior["positive"], stats.norm.sf(0, 0.5, 3**-0.5))


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("later", [5, 200], ids=["uncertain", "certain"])
def test_a_discrete_split_matches_enumeration(sampler, later):
    counts = np.random.default_rng(0).poisson(np.repeat([2, later], [25, 15]))
    with pm.Model() as model:
        rate, k = pm.Exponential("rate", 0.1, shape=2), pm.DiscreteUniform("k", 1, 39)
        level = pm.math.where(np.arange(40) < k, rate[0], rate[1])
        pm.Poisson("counts", level, observed=counts)
    splits, first = np.arange(1, 40), counts.cumsum()[:-1]
    sides = (first, splits), (counts.sum() - first, 40 - splits)
    chances = softmax(sum(gammaln(s + 1) - (s + 1) * np.log(n + 0.1) for s, n in sides))
    posterior = trusted(model, sampler).posterior
    assert_mean(posterior["rate"][..., 0], chances @ ((first + 1) / (splits + 0.1)))
    assert_mean(1.0 * posterior["k"], chances @ splits, rounding=1e-9)


@pytest.mark.parametrize("sampler", ["nuts", "mh", "textbook"])
def test_a_model_with_only_discrete_parameters(sampler):
    with pm.Model() as model:
        pm.Normal("y", pm.Categorical("c", [0.2, 0.3, 0.5]), 1, observed=0.5)
    chances = softmax(np.log([0.2, 0.3, 0.5]) + stats.norm.logpdf(0.5, [0, 1, 2]))
    assert_mean(1.0 * trusted(model, sampler).posterior["c"], chances @ [0, 1, 2])


@wrap_py(itypes=[pt.dscalar], otypes=[pt.dscalar])
def black_box(mu):
    return np.asarray(-((mu - 3) ** 2) / 2)


@pytest.mark.filterwarnings("ignore:Numba will use object mode")
@pytest.mark.parametrize("others", [False, True], ids=["alone", "beside a smooth one"])
def test_a_parameter_without_a_gradient(others):
    with pm.Model() as model:
        pm.Potential("L", black_box(pm.Normal("mu", 0, 1)))
        if others:
            pm.Normal("smooth")
    idata = trusted(model)
    assert_mean(idata.posterior["mu"], 1.5)
    assert ("diverging" in idata.sample_stats) == others


@pytest.mark.parametrize("sampler", ["nuts", "textbook"])
def test_a_model_written_with_pymc_dims(sampler):
    with pm.Model(coords={"group": ["a", "b"]}) as model:
        pmd.Gamma("rate", 2, 1, dims="group")
    assert_mean(trusted(model, sampler, searched=False).posterior["rate"].sel(group="b"), 2)


@pytest.mark.parametrize("sampler", ["nuts", "textbook"])
def test_a_float32_parameter_is_not_taken_for_discrete(sampler):
    with pytensor.config.change_flags(floatX="float32"), pm.Model() as model:
        assert pm.Normal("x", 0.3, 0.1).dtype == "float32"
        assert not lu.Density(model).discrete.any()
        assert_mean(trusted(model, sampler).posterior["x"].astype(float), 0.3)


def test_a_vector_whose_bounds_are_parameters():
    with pm.Model() as model:
        pm.Uniform("b", pm.Normal("a", shape=3), 10, shape=3)
    assert_mean(lu.sample(model, "textbook", 0).posterior["b"][..., 2], 5)


def test_many_parameters():
    with pm.Model() as model:
        pm.Normal("x", shape=200)
    assert_mean((trusted(model).posterior["x"] ** 2).mean("x_dim_0"), 1)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_the_result_is_like_pymcs(sampler):
    with pm.Model(coords={"group": ["a", "b", "c"], "row": range(6)}) as model:
        weights = pm.Dirichlet("weights", [1, 2, 3], dims="group")
        pm.Poisson("count", 9 * weights[[0, 1, 2] * 2], observed=np.arange(6), dims="row")
        idata = lu.sample(model, sampler, 0, draws=20, tune=50)
        pm.compute_log_likelihood(idata, progressbar=False)
    assert set(idata.children) - {"constant_data"} == {
        "posterior",
        "sample_stats",
        "observed_data",
        "log_likelihood",
    }
    assert list(idata.posterior["group"]) == ["a", "b", "c"]
    assert np.allclose(idata.posterior["weights"].sum("group"), 1)
    assert list(idata.observed_data["count"]) == list(range(6))
    assert idata.log_likelihood["count"].dims == ("chain", "draw", "row")
    assert ("energy" if sampler in ("nuts", "hmc") else "accepted") in idata.sample_stats


@pytest.mark.parametrize("sampler", ["nuts", "mh"])
def test_an_impossible_model_is_named(sampler):
    with pm.Model() as model:
        pm.Exponential("x", pm.HalfNormal("rate"), observed=[1.0, -1.0])
    with pytest.raises(Exception, match="Initial evaluation of model|initialization points failed"):
        lu.sample(model, sampler, 0)


def test_hastings_correction():
    rng, target = np.random.default_rng(0), stats.gamma(3)

    def gap(*correction):
        chain = lu.metropolis(
            lambda x: 2 * np.log(x) - x,
            1.0,
            lambda x: x * rng.lognormal(),
            20_000,
            rng,
            *correction,
        )
        return abs(chain.mean() - target.mean()) / az.mcse(chain[None])

    assert gap(lambda old, new: np.log(new / old)) < LIMIT < gap()


def test_no_compiler_is_needed_and_the_cache_changes_nothing(tmp_path):
    script = """
import lecture_utils as lu, pymc as pm
with pm.Model() as model:
    pm.StudentT("x", nu=2, mu=pm.Normal("mu", 0, 30), observed=lu.load_scientists())
print("mean", float(lu.sample(model, "nuts", 0, quiet=True).posterior["mu"].mean()))
"""
    settings = {"PATH": "", "PYTENSOR_FLAGS": f"base_compiledir={tmp_path.as_posix()}"}

    def fit():
        command = [sys.executable, "-c", script]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()[-1]

    fresh = fit()
    assert list(tmp_path.rglob("*.nbi"))
    assert fit() == fresh


@pytest.mark.parametrize(
    ("sampler", "draws"), [("nuts", 100_000), ("textbook", 200_000), ("mh", 10_000), ("hmc", 5000)]
)
def test_a_long_run_shows_no_bias(sampler, draws):
    """A bias that a run of the usual length hides, such as nutpie's with `mindepth`, shows here."""
    with pm.Model() as model:
        pm.Laplace("x", 0, 1)
    x = lu.sample(model, sampler, 0, draws=draws).posterior["x"]
    for share in 0.05, 0.5, 0.95:
        assert_mean(1.0 * (abs(x) < stats.expon.ppf(share)), share)
