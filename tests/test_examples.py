"""What notebooks 01 to 05 say about their fits, against the fits themselves."""

import os
import re
from collections import Counter

import numpy as np
import pymc as pm
import pytest
from helpers import assert_exact, cells

import lecture_utils as lu
from tools import NOTEBOOKS
from tools.examples import EXAMPLES

pytestmark = pytest.mark.usefixtures("one_core")
SEEDS = range(1, 1 + int(os.environ.get("LECTURE_SEEDS", "1")))


def is_exact(idata, exact):
    try:
        assert_exact(idata, exact)
    except AssertionError:
        return False
    return True


def summed_up(name):
    """The ESS for each 100 draws that notebook 05 gives for NUTS and for Metropolis."""
    table = next(cell.source for cell in cells(NOTEBOOKS[5]) if "100 draws" in cell.source)
    row = re.findall(r"(?m)^\| \d\..*", table)[[*EXAMPLES].index(name)]
    return [float(re.search(r"\d+", entry)[0]) for entry in row.split("|")[-3:-1]]


def claims(name, notebook):
    """Each thing that the text says, and whether it holds."""
    rates = []
    models = [notebook.model] * 2
    if name == "changepoint":
        models = notebook.discrete, notebook.staircase
    for (label, idata), model in zip(notebook.fits.items(), models, strict=True):
        health = lu.verdict(idata, model)
        yield f"{label} passes", health.trustworthy and not health.notes
        yield f"{label} is exact", is_exact(idata, notebook.exact)
        yield f"{label} has the draws", idata.posterior.sizes["draw"] == notebook.DRAWS
        rates.append(100 * health.ess / (4 * notebook.DRAWS))
    print(name, notebook.SEED, "ESS for each 100 draws:", np.round(rates, 1))
    yield "05 is within a factor of 2", (abs(np.log2(np.divide(rates, summed_up(name)))) < 1).all()
    if name == "correlation":
        doubtful = lu.exact.correlation(notebook.pairs, eta=6)
        yield "the slider is exact", is_exact(notebook.refit(6), doubtful)
        yield "some times are negative", (notebook.new_people[:, 0] < 0).any()
    if name == "error":
        centred, repaired = map(lu.verdict, (notebook.centred_idata, notebook.nuts_idata))
        yield "the centred model diverges", centred.divergences > 0
        yield "its E-BFMI is lower", centred.bfmi < repaired.bfmi
    if name == "scientists":
        yield "the modest fit passes", lu.verdict(notebook.modest_idata).trustworthy
        yield "the modest fit is exact", is_exact(notebook.modest_idata, notebook.modest)
    if name == "changepoint":
        yield "NUTS gets stuck", lu.verdict(notebook.stuck_idata).rhat > 1.1
        yield "Metropolis tries fewer points", notebook.steps > 4 * 4 * (notebook.DRAWS + 1000)
        yield "the noise check fails", notebook.ratios.max() < notebook.noise_ratio(notebook.x)


@pytest.mark.parametrize("case", [*EXAMPLES, "changepoint, stand-in"])
def test_the_text_holds_for_19_seeds_in_20(case, monkeypatch, public):
    name, _, stand_in = case.partition(", ")
    if stand_in:
        monkeypatch.setattr(lu.datasets, "SERIES_FILE", "absent")
    elif name == "changepoint":
        public("changepointdata.txt")
    failures = Counter()
    for seed in SEEDS:
        sampler = "mh" if seed % 2 else "nuts"
        only = {"parameters", "model", "fit"}
        notebook = lu.borrow(EXAMPLES[name].path, only, SEED=seed, SAMPLER=sampler)
        assert notebook.idata is getattr(notebook, f"{sampler}_idata")
        assert set(notebook.idata.posterior) >= {"mu", "lam", *notebook.exact.mean}
        failed = [claim for claim, holds in claims(name, notebook) if not holds]
        print(case, seed, "failed:", failed, flush=True)
        failures.update(failed)
    assert max(failures.values(), default=0) <= len(SEEDS) // 20, failures


@pytest.mark.parametrize("path", NOTEBOOKS[1:5], ids=lambda path: path.stem)
def test_the_examples_are_plain_pymc(path):
    assert not re.search(r"lu\.(sample|own)\b", path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("correlation", "1000**0.5", "1000"),
        ("error", "1000**0.5", "1000"),
        ("error", "error_sd[1]", "error_sd[1] ** 0.5"),
        ("changepoint", "k + pm.Uniform", "k + 1 + pm.Uniform"),
        ("changepoint", "k + pm.Uniform", "k + 0 * pm.Uniform"),
    ],
)
def test_a_slip_in_the_model_is_caught(name, old, new):
    model = EXAMPLES[name].build((old, new))
    idata = pm.sample(3000, chains=4, model=model, random_seed=0, quiet=True)
    assert not is_exact(idata, EXAMPLES[name].solve())


@pytest.mark.parametrize("name", ["scientists", "changepoint"])
def test_the_prior_on_the_mean_is_the_lectures(name):
    """These data barely feel that prior, so no posterior would reveal a variance given as an sd."""
    assert EXAMPLES[name].build()["mu"].owner.inputs[-1].eval() ** 2 == pytest.approx(1000)


def test_notebook_00_writes_out_the_density_of_example_1():
    written = lu.borrow(NOTEBOOKS[0]).log_posterior_5
    density = lu.Density(EXAMPLES["correlation"].build())
    differences = []
    for point in np.random.default_rng(0).normal([1, 100, 2, -4, -1], 0.5, (5, 5)):
        r = np.tanh(point[4] / 2)  # PyMC steps in the logit of r, which has its own Jacobian.
        differences.append(
            written(np.append(point[:4], r)) + np.log(1 - r**2) - density.logp(point)
        )
    assert np.ptp(differences) < 1e-8


def test_the_sceptics_prior_reverses_the_effect_of_noise():
    plain, noisy = (lu.exact.correlation(lu.load_pairs(), e, eta=4) for e in [(0, 0), (0.03, 5)])
    assert [plain.mean["r"], noisy.mean["r"]] == pytest.approx([-0.512, -0.451], abs=0.001)


def test_the_still_in_04_shows_a_lost_jump():
    what_if = lu.borrow(NOTEBOOKS[4], {"model", "drawing"}).what_if
    lost, sure = (int(re.search(r"\d+", what_if(jump).ax.get_title())[0]) for jump in (0.3, 1))
    assert lost < 50 and sure > 98
