"""The notebooks' own models, under every sampler, against the exact posteriors."""

import os

import arviz as az
import numpy as np
import pymc as pm
import pytest
from helpers import assert_exact

import lecture_utils as lu
from lecture_utils.sampling.samplers import SAMPLERS
from tools import NOTEBOOKS
from tools.examples import ERROR_SD, EXAMPLES

SEEDS = range(int(os.environ.get("LECTURE_SEEDS", "1")))
NAMES = {"scientists": {"mu", "lam"}, "changepoint": {"tau", "mu", "sigma"}}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name, sampler, seed):
    example = EXAMPLES[name]
    idata = example.fit(data := example.data(), sampler, seed)
    assert set(idata.posterior) >= NAMES.get(name, {"r", "mu", "sigma"})
    assert idata.posterior.sizes["chain"] == 4
    summary = az.summary(idata, kind="diagnostics", round_to="none")
    assert summary["r_hat"].max() <= 1.01
    assert summary["ess_bulk"].min() >= (1000 if sampler == "nuts" else 400)
    assert sampler in ("mh", "textbook") or not idata.sample_stats["diverging"].any()
    assert_exact(idata, example.exact(data))


@pytest.mark.parametrize("name", ["correlation", "error"])
def test_a_variance_given_as_an_sd_is_caught(name):
    model = EXAMPLES[name].model(data := EXAMPLES[name].data())
    pm.set_data({"prior_sd": 1000}, model=model)
    with pytest.raises(AssertionError):
        assert_exact(lu.sample(model, "nuts", 0), EXAMPLES[name].exact(data))


def test_error_sds_that_are_not_squared_are_caught():
    example = EXAMPLES["error"]
    model = example.notebook.error_model(data := example.data(), np.sqrt(ERROR_SD))
    with pytest.raises(AssertionError):
        assert_exact(lu.sample(model, "nuts", 0), example.exact(data))


@pytest.mark.parametrize("slip", [np.floor, lambda tau: tau + 1], ids=["whole", "off by one"])
def test_a_slip_in_tau_is_caught(slip):
    example = EXAMPLES["changepoint"]
    idata = example.fit(data := example.data(), "nuts", 0)
    idata.posterior["tau"] = slip(idata.posterior["tau"])
    with pytest.raises(AssertionError):
        assert_exact(idata, example.exact(data))


@pytest.mark.parametrize("name", ["scientists", "changepoint"])
def test_the_prior_on_the_mean_is_the_lectures(name):
    """These data barely feel that prior, so no posterior would reveal a variance given as an sd."""
    model = EXAMPLES[name].model(EXAMPLES[name].data())
    assert model["mu"].owner.inputs[-1].eval() ** 2 == pytest.approx(1000)


def test_nuts_fails_on_the_staircase_and_the_repairs_are_the_same_model():
    example = EXAMPLES["changepoint"]
    notebook, exact = example.notebook, example.exact(data := example.data())
    model = notebook.step_model(data, notebook.any_time)
    assert lu.verdict(lu.sample(model, "nuts", 0, tune=150, draws=100)).rhat > 1.1
    assert_exact(lu.sample(model, "textbook", 0), exact)
    discrete = lu.sample(notebook.step_model(data, notebook.whole_number), "nuts", 0)
    k = discrete.posterior["k"]
    discrete.posterior["tau"] = k + np.random.default_rng(0).random(k.shape)
    assert_exact(discrete, exact)


def test_the_centred_error_model_diverges_and_the_non_centred_one_is_right():
    example = EXAMPLES["error"]
    notebook, data = example.notebook, example.data()
    centred = notebook.latent_model(data, ERROR_SD, notebook.centred)
    assert lu.verdict(lu.sample(centred, "nuts", 0, draws=2500, target_accept=0.8)).divergences
    repaired = notebook.latent_model(data, ERROR_SD, notebook.non_centred)
    assert_exact(lu.sample(repaired, "nuts", 0, target_accept=0.99), example.exact(data))


def test_the_scientists_with_explicit_precisions():
    example = EXAMPLES["scientists"]
    model = example.notebook.precisions_model(data := example.data())
    assert_exact(lu.sample(model, "nuts", 0, target_accept=0.99), example.exact(data))


def test_notebook_00_writes_out_the_density_of_example_1():
    written = lu.borrow(NOTEBOOKS[0]).log_posterior_5
    density = lu.Density(EXAMPLES["correlation"].model(lu.load_pairs()))
    differences = []
    for point in np.random.default_rng(0).normal([1, 100, 2, -4, -1], 0.5, (5, 5)):
        r = np.tanh(point[4] / 2)  # PyMC steps in the logit of r, which has its own Jacobian.
        differences.append(
            written(np.append(point[:4], r)) + np.log(1 - r**2) - density.logp(point)
        )
    assert np.ptp(differences) < 1e-8


def test_the_sliders_prior_matches_its_exact_curve():
    with EXAMPLES["correlation"].model(lu.load_pairs()) as model:
        pm.Potential("doubt", (pm.Data("eta", 6.0) - 1) * np.log(1 - model["r"] ** 2))
    assert_exact(lu.sample(model, "nuts", 0), lu.exact.correlation(lu.load_pairs(), eta=6))
