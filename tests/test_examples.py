"""The notebooks' own models, under every sampler, against the exact posteriors."""

import os
from dataclasses import replace

import arviz as az
import nbformat
import numpy as np
import pytest
from helpers import LIMIT, assert_exact

import lecture_utils as lu
from lecture_utils.sampling.samplers import SAMPLERS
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


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("correlation", "sigma=np.sqrt(1000)", "sigma=1000"),
        ("error", "sigma=np.sqrt(1000)", "sigma=1000"),
        ("error", "np.square(error_sd))\n        diluted", "error_sd)\n        diluted"),
        ("changepoint", "tau = k[picks]", "tau = 1 + k[picks]"),
        ("changepoint", " + rng.random(lam.shape)", ""),
    ],
)
def test_a_slip_in_a_notebook_is_caught(name, right, wrong, tmp_path):
    original = EXAMPLES[name]
    for path in original.path, EXAMPLES["correlation"].path:
        notebook = nbformat.read(path, as_version=4)
        for cell in notebook.cells:
            cell.source = cell.source.replace(right, wrong)
        nbformat.write(notebook, tmp_path / path.name)
    example = replace(original, path=tmp_path / original.path.name)
    idata = example.fit(data := example.data(), "nuts", 0)
    with pytest.raises(AssertionError):
        assert_exact(idata, example.exact(data))


@pytest.mark.parametrize("name", ["scientists", "changepoint"])
def test_the_prior_on_the_mean_is_the_lectures(name):
    """These data barely feel that prior, so no posterior would reveal a variance given as an sd."""
    model = EXAMPLES[name].model(EXAMPLES[name].data())
    assert model["mu"].owner.inputs[-1].eval() ** 2 == pytest.approx(1000)


def test_nuts_fails_on_the_staircase_and_metropolis_copes():
    example = EXAMPLES["changepoint"]
    model = example.notebook.staircase_model(data := example.data())
    assert lu.verdict(lu.sample(model, "nuts", 0, tune=150, draws=100)).rhat > 1.5
    assert_exact(lu.sample(model, "textbook", 0), example.exact(data))


def test_the_explicit_error_model_diverges_but_is_the_same_model():
    example = EXAMPLES["error"]
    model = example.notebook.explicit_model(data := example.data(), ERROR_SD)
    assert lu.verdict(lu.sample(model, "nuts", 0, draws=2500, target_accept=0.8)).divergences
    careful = lu.sample(model, "nuts", 0, draws=2500, target_accept=0.99).posterior["y1"]
    recovered = example.fit(data, "nuts", 0).posterior["y"][..., 1]
    for person in range(len(data)):
        a, b = careful[..., person], recovered[..., person]
        for power in 1, 2:
            one, other = ((each - data[person, 1]) ** power for each in (a, b))
            error = np.hypot(float(az.mcse(one)), float(az.mcse(other)))
            assert abs(one.mean() - other.mean()) < LIMIT * error
