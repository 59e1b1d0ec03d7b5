"""The verdict refuses each fault that it is for, and the figures take any result."""

import os

import arviz as az
import numpy as np
import pymc as pm
import pytest
from helpers import assert_mean

import lecture_utils as lu
from lecture_utils.sampling.fitting import SAMPLERS

SEEDS = range(int(os.environ.get("LECTURE_SEEDS", "1")))


def clusters():
    mu = pm.Normal("a", 0, 30)
    pm.StudentT("x", nu=2.5, mu=mu, sigma=0.3, observed=[-6.1, -5.9, -6.0, 6.0, 6.3, 6.1])
    return 0.463


def square():
    pm.Normal("x", pm.Normal("a", 0.1, 3) ** 2, 1, observed=[3.9, 4.1, 4.0, 4.2, 3.8] * 2)
    return 0.511


def uneven(share=0.1):
    pm.Normal("others", shape=3)
    peaks = pm.NormalMixture.dist([1 - share, share], [-3, 3], 0.01)
    pm.Potential("L", pm.logp(peaks, pm.Normal("a", 0, 10)))
    return share


def rival_changes():
    x = np.random.default_rng(0).normal(np.repeat([0, 4, 0], [30, 40, 30]))
    x[50:] = x[:50][::-1]  # The two edges of this pulse are equally good splits.
    k, mu = pm.DiscreteUniform("a", -49, 49) + 50, pm.Normal("mu", 0, 10, shape=2)
    pm.Normal("x", pm.math.where(np.arange(100) < k, mu[0], mu[1]), 1, observed=x)
    return 0.5


def product():
    data = np.random.default_rng(0).normal(4, 0.5, 20)
    pm.Normal("x", pm.Normal("a", 0, 2) * pm.Normal("b", 0, 2), 0.5, observed=data)
    return 0.5


def among_many():
    pm.Normal("many", shape=40)
    return square()


TWO_PEAKED = [clusters, square, uneven, rival_changes, product, among_many]


@pytest.mark.parametrize("build", TWO_PEAKED)
def test_a_plain_fit_that_keeps_to_one_peak_is_caught_and_left_as_it_was(build):
    with pm.Model() as model:
        build()
    idata = lu.sample(model, "nuts", 0, draws=2000)
    side = idata.posterior.to_dataset().stack(all=["chain", "draw"])
    side = side.isel(all=np.flatnonzero(side["a"] * side["a"][0].item() > 0))
    picks = np.random.default_rng(0).integers(side.sizes["all"], size=(4, 1000))
    draws = {name: np.moveaxis(side[name].values, -1, 0)[picks] for name in side}
    plain = az.from_dict({"posterior": draws})
    before = plain.copy(deep=True)
    assert lu.verdict(plain).trustworthy
    assert lu.verdict(plain, model).peaks
    assert plain.identical(before)


def test_a_search_that_fails_says_so_and_spoils_nothing():
    with pm.Model() as model:
        pm.Normal("other")
    idata = az.from_dict({"posterior": {"x": np.random.default_rng(0).normal(size=(4, 1000))}})
    health = lu.verdict(idata, model)
    assert health.trustworthy and "search for other peaks failed" in str(health)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("build", "sampler"),
    [(build, sampler) for build in TWO_PEAKED[:3] for sampler in SAMPLERS]
    + [(build, "nuts") for build in TWO_PEAKED[3:]],
)
def test_two_peaks_are_weighed_rightly_or_named(build, sampler, seed):
    with pm.Model() as model:
        above_zero = build()
    idata = lu.sample(model, sampler, seed)
    if lu.verdict(idata).trustworthy:
        assert_mean(1.0 * (idata.posterior["a"] > 0), above_zero)
    else:
        assert "more than one peak" in idata.attrs["verdict"]


@pytest.mark.parametrize("sampler", ["nuts", "textbook"])
def test_a_peak_of_negligible_mass_is_no_alarm(sampler):
    with pm.Model() as model:
        uneven(share=1e-7)
    model.set_initval(model["a"], -3)
    assert lu.verdict(lu.sample(model, sampler, 0)).trustworthy


def ridge():
    years = np.arange(1950, 2020)
    line = pm.Normal("a", 0, 1e4) + pm.Normal("b", 0, 10) * years
    data = np.random.default_rng(0).normal(1.5 * years - 2600, 3)
    pm.Normal("y", line, pm.HalfNormal("s", 10), observed=data)


def needle():
    data = np.random.default_rng(0).normal(3e-5, 1e-6, 200)
    pm.Normal("y", pm.Normal("m", 0, 100), pm.HalfNormal("s", 10), observed=data)


@pytest.mark.parametrize("build", [ridge, needle])
def test_one_peak_that_is_slow_to_reach_is_no_alarm(build):
    with pm.Model() as model:
        build()
    assert all(lu.verdict(lu.sample(model, "nuts", seed)).trustworthy for seed in range(5))


def test_a_narrow_ridge_is_learnt_by_the_loop_and_refused_when_metropolis_crawls():
    with pm.Model() as model:
        ridge()
    assert lu.verdict(lu.sample(model, "textbook", 0)).trustworthy
    assert not lu.verdict(lu.sample(model, "mh", 0, draws=2000)).trustworthy


def eight_schools(centred):
    with pm.Model() as model:
        mu, sd = pm.Normal("mu", 0, 5), pm.HalfCauchy("sd", 5)
        true = pm.Normal("true", mu, sd, shape=8) if centred else mu + sd * pm.Normal("z", shape=8)
        pm.Normal(
            "y", true, [15, 10, 16, 11, 9, 11, 10, 18], observed=[28, 8, -3, 7, -1, 1, 18, 12]
        )
    return model


def test_small_steps_do_not_pass_a_funnel_whose_neck_they_miss():
    """Rubin's (1981) data. By integration, 2.5% of the posterior has an sd below 0.1227."""
    model = eight_schools(centred=True)
    assert not any(lu.verdict(lu.sample(model, "nuts", seed)).trustworthy for seed in range(8))
    repaired = lu.sample(eight_schools(centred=False), "nuts", 0)
    assert lu.verdict(repaired).trustworthy
    assert_mean(1.0 * (repaired.posterior["sd"] < 0.1227), 0.025)


def test_hmc_is_judged_by_its_chains_energy_and_not_its_proposals():
    idata = lu.sample(eight_schools(centred=True), "hmc", 0, draws=1000)
    stats = idata.sample_stats
    own = stats["energy"].where(stats["accepted"], stats["energy"] - stats["energy_error"])
    bfmi = lu.verdict(idata).bfmi
    assert np.isnan(bfmi) or bfmi == pytest.approx(az.bfmi(own.values).min(), abs=0.05)


def test_the_numbers_are_those_that_arviz_prints():
    idata = lu.sample(eight_schools(centred=False), "nuts", 0, draws=500)
    health, summary = lu.verdict(idata), az.summary(idata, round_to="none")
    worst = summary["r_hat"].max(), summary["ess_bulk"].min(), summary["ess_tail"].min()
    assert (health.rhat, health.ess, health.tail_ess) == pytest.approx(worst)
    assert health.bfmi == pytest.approx(az.bfmi(idata)["energy"].min().item())


def result(**variables):
    return az.from_dict({"posterior": variables})


def test_entries_that_share_a_label_are_all_judged_and_drawn():
    draws = np.random.default_rng(0).normal(size=(4, 1000, 3))
    draws[0, :, 0] += 4
    idata = az.from_dict(
        {"posterior": {"x": draws}}, coords={"who": list("aba")}, dims={"x": ["who"]}
    )
    assert lu.verdict(idata).rhat > 1.4
    assert len(lu.plot.chains(idata).figure.axes) == len(lu.plot.posterior(idata).figure.axes) == 3


def test_a_deterministic_that_is_sometimes_nan():
    x = np.random.default_rng(0).normal(size=(4, 1000))
    root = np.sqrt(np.where(x < 0, np.nan, x))
    idata = result(x=x, root=root)
    assert lu.verdict(idata).trustworthy and "not judged: root" in str(lu.verdict(idata))
    assert not lu.verdict(result(x=x + [[0], [0], [0], [1]], root=root)).trustworthy
    assert not lu.verdict(result(root=root)).trustworthy
    picture = lu.plot.posterior(idata, "root")
    assert f"left out: {(x < 0).sum():,} draws" in picture.ax.get_title("right") and picture.png()
    assert "left out" in lu.plot.chains(idata, "root").ax.get_title("right")


def test_odd_arguments_work_or_say_what_to_give():
    rng = np.random.default_rng(0)
    idata = result(x=rng.normal(size=(4, 500)), m=rng.normal(size=(4, 500, 2, 2)))
    for draw in lu.plot.chains, lu.plot.posterior:
        assert len(draw(idata, ["x", "m[0, 1]"]).figure.axes) == 2
    with pytest.raises(ValueError, match=r"Name one, such as 'm\[0, 0\]'"):
        lu.plot.side_by_side({"mine": idata}, "m")
    with pytest.raises(ValueError, match="Give a fit of the same model"):
        lu.compare(idata, lu.exact.scientists(lu.load_scientists()))
    with pytest.raises(TypeError, match="Give each fit a label"):
        lu.efficiency(idata)


def test_a_result_from_smc():
    with pm.Model():
        pm.Normal("y", pm.Normal("x"), observed=[0.5, 1])
        idata = pm.sample_smc(500, chains=4, cores=1, random_seed=0, progressbar=False)
    assert lu.efficiency({"smc": idata}).loc["smc", "draws"] == 2000


def test_each_fault_is_named():
    draws = np.random.default_rng(0).normal(size=(4, 1000))

    def judge(x, diverging=False, **stats):
        flags = {"diverging": np.broadcast_to(diverging, x.shape)} | stats
        return str(lu.verdict(az.from_dict({"posterior": {"x": x}, "sample_stats": flags})))

    assert judge(draws).startswith("Trustworthy")
    assert "frozen" in judge(draws * [[1], [1], [1], [0]])
    assert "frozen" in judge(np.ones((4, 1000)))
    assert "disagree" in judge(draws + [[0], [0], [0], [1]])
    assert "more than one peak" in judge(draws + [[0], [0], [0], [9]])
    hops = 20 * (np.arange(1000) > np.array([[200], [400], [600], [800]]))
    assert "more than one peak" in judge(draws + hops)
    assert "ESS" in judge(draws[:, :50])
    assert "Tail ESS" in judge(np.where(np.arange(1000) % 125 < 14, draws - 9, draws))
    assert "Divergences: 4" in judge(draws, np.arange(1000) == 5)
    assert judge(draws, energy=draws).startswith("Trustworthy")
    assert "E-BFMI" in judge(draws, energy=np.vstack([draws[0].cumsum(), draws[1:]]))
    assert judge(draws, energy=np.dstack([draws, draws[::-1]]) + [0, 50]).startswith("Trustworthy")
    assert "E-BFMI" in judge(draws, energy=np.dstack([draws, draws[::-1]]).cumsum(axis=1))


def test_part_of_a_result_can_be_judged():
    with pm.Model() as model:
        pm.Deterministic("double", 2 * pm.Normal("x"))
    idata = lu.sample(model, "nuts", 0)
    idata["posterior"] = idata.posterior.dataset[["double"]]
    assert lu.verdict(idata).trustworthy


def test_a_plain_result_is_judged_timed_and_drawn():
    with pm.Model(coords={"side": ["left", "right"]}):
        pm.Normal("mu", [0, 5], dims="side")
        pm.Poisson("count", 4)
        idata = pm.sample(2000, chains=4, cores=1, random_seed=0, quiet=True)
    assert lu.efficiency({"plain": idata}).loc["plain", "trust"] == "yes"
    labels = [ax.get_ylabel() for ax in lu.plot.chains(idata, "mu").figure.axes]
    assert [label.replace("\n", "") for label in labels] == ["mu[left]", "mu[right]"]
    assert len(lu.plot.posterior(idata, "mu").figure.axes) == 2
    assert np.mean(lu.plot.posterior(idata, "mu[right]").ax.get_xlim()) == pytest.approx(5, abs=0.5)
    assert lu.plot.posterior(idata, "count").png()
    with pytest.raises(KeyError, match="no draws of 'sigma', only of"):
        lu.plot.chains(idata, "sigma")
