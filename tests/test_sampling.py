import _thread
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import arviz as az
import numpy as np
import pymc as pm
import pytest
from helpers import LIMIT
from scipy import stats

import lecture_utils as lu
from lecture_utils.density import compile_template
from lecture_utils.progress import Progress
from lecture_utils.samplers import SAMPLERS
from tools.examples import EXAMPLES


def normal_model(data=(1.0, 2.5, 4.0), prior_sd=10.0):
    with pm.Model() as model:
        pm.Normal("x", pm.Normal("mu", 0, prior_sd), 3, observed=np.array(data))
    return model


def test_an_unknown_sampler_gets_the_choices():
    with pytest.raises(ValueError, match='"nuts", "mh", "hmc", "textbook", not \'gibbs\''):
        lu.sample(normal_model(), "gibbs")


def test_a_discrete_parameter_is_named():
    with pm.Model() as model:
        pm.Poisson("count", 3)
    with pytest.raises(ValueError, match="count"):
        lu.sample(model)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_the_seed_fixes_the_draws(sampler):
    a, b, c = (lu.sample(normal_model(), sampler, s, draws=50, tune=50) for s in (1, 1, 2))
    assert a.posterior["mu"].equals(b.posterior["mu"])
    assert not a.posterior["mu"].equals(c.posterior["mu"])
    assert len(np.unique(a.posterior["mu"][:, -1])) == 4


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_an_interrupt_stops_the_fit_and_the_next_one_works(sampler):
    lu.sample(model := normal_model(), sampler, 0, draws=10, tune=10)
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        lu.sample(model, sampler, 0, draws=300_000)
    assert lu.sample(model, sampler, 0, draws=10, tune=10).posterior.sizes["draw"] == 10


def test_an_interrupt_that_something_swallows_still_stops_the_work():
    with pytest.raises(KeyboardInterrupt), Progress("working"), suppress(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def test_new_numbers_reuse_the_compiled_model_and_get_their_own_density():
    first = lu.Density(normal_model())
    compilations = compile_template.cache_info().misses
    second = lu.Density(normal_model([7, 8, 9, 10, 11], 0.3))
    assert compile_template.cache_info().misses == compilations
    for density, data, sd in (first, [1, 2.5, 4], 10), (second, [7, 8, 9, 10, 11], 0.3):
        expected = stats.norm.logpdf(0.7, 0, sd) + stats.norm.logpdf(data, 0.7, 3).sum()
        assert density.logp(np.array([0.7])) == pytest.approx(expected)


def test_a_model_unlike_the_lectures_has_pymcs_density():
    design = np.random.default_rng(0).normal(size=(9, 3))
    with pm.Model(coords={"group": ["a", "b", "c"]}) as model:
        effect = pm.Normal("effect", 0, pm.HalfNormal("scale", 2), dims="group")
        weights = pm.Dirichlet("weights", [1, 2, 3])
        rate = design @ effect + weights[[0, 1, 2] * 3]
        pm.Poisson("count", pm.math.exp(rate), observed=np.arange(9))
    density = lu.Density(model)
    point = {name: value + 0.3 for name, value in model.initial_point().items()}
    expected = model.compile_logp(mode="FAST_COMPILE")(point)
    assert density.logp(density.guess + 0.3) == pytest.approx(expected)
    idata = lu.sample(model, "nuts", 0, draws=20)
    assert list(idata.posterior["group"]) == ["a", "b", "c"]
    assert np.allclose(idata.posterior["weights"].sum("weights_dim_0"), 1)


def test_starts_are_more_dispersed_than_the_posterior():
    density, rng = lu.Density(normal_model()), np.random.default_rng(0)
    assert np.std([density.start(rng) for _ in range(100)]) > 1.5 * (3 / 9 + 0.01) ** -0.5


def test_the_verdict_names_each_fault():
    draws = np.random.default_rng(0).normal(size=(4, 1000))

    def judge(x, diverging=False):
        flags = {"diverging": np.broadcast_to(diverging, x.shape)}
        return str(lu.verdict(az.from_dict({"posterior": {"x": x}, "sample_stats": flags})))

    assert judge(draws).startswith("Trustworthy")
    assert "frozen" in judge(draws * [[1], [1], [1], [0]])
    assert "frozen" in judge(np.ones((4, 1000)))
    assert "disagree" in judge(draws + [[0], [0], [0], [1]])
    assert "ESS" in judge(draws[:, :50])
    assert "Divergences: 4" in judge(draws, np.arange(1000) == 5)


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


def test_a_damaged_cache_no_compiler_and_spawned_processes_change_nothing(tmp_path):
    script = f"""
import multiprocessing; multiprocessing.set_start_method("spawn")
import lecture_utils as lu
model = lu.borrow({str(EXAMPLES["scientists"].path)!r}).scientists_model(lu.load_scientists())
print("mean", float(lu.sample(model, "nuts", 0).posterior["mu"].mean()))
"""
    settings = {"PATH": "", "PYTENSOR_FLAGS": f"base_compiledir={tmp_path.as_posix()}"}

    def fit():
        command = [sys.executable, "-c", script]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()[-1]

    fresh = fit()
    assert fit() == fresh
    files = sorted(tmp_path.rglob("*.nb[ic]"))
    assert files
    for i, path in enumerate(files):
        path.write_bytes([b"", b"garbage", path.read_bytes()[:100]][i % 3])
    assert fit() == fresh
