"""Tuning and repeated runs, here and on executors."""

import json
import multiprocessing
import pickle
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import polars as pl
import pytest

from procmine import NSGA2, LimitError, MoDProM, OptionError, ProcmineError, check, read_log, repeat, tune

PAPER = MoDProM(objectives="paper", population=10, iterations=5)
REPLAY = MoDProM(population=4, iterations=2)


def untimed(table):
    return table.drop(pl.selectors.starts_with("seconds"))


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with distributed.LocalCluster(**options, scheduler_kwargs={"dashboard": False}) as local:
        yield local


@pytest.mark.parametrize("miner", [PAPER, REPLAY], ids=["paper", "replay"])
def test_each_trial_is_the_search_with_its_run_s_settings_and_its_own_seed(etm, miner):
    calls = []
    tuning = tune(etm, replace(miner, seed=7), replicates=2, progress=lambda *call: calls.append(call))
    assert tuning.trials["seed"].to_list() == list(range(7, 39))
    assert calls[-1] == (32, 32)
    for trial in tuning.trials.join(tuning.runs, "run")[::5].to_dicts():
        front = replace(miner, cr1=trial["cr1"], cr2=trial["cr2"], seed=trial["seed"]).fit(etm)
        assert trial["hypervolume"] == front.history["hypervolume"][-1]
        assert [trial[name] for name in front.objectives] == pytest.approx(
            front.to_polars()[front.objectives].mean().row(0)
        )
        assert trial.get("f_score", front.best().f_score) == front.best().f_score
    assert tuning.miner == replace(miner, seed=7, **tuning.settings)
    assert pickle.loads(pickle.dumps(tuning)).effects.equals(tuning.effects)


def test_tuning_finds_that_effort_pays_and_draws_it(loans, tmp_path):
    factors = {"population": [40, 3], "iterations": [0, 5, 30], "patience": [30, 40]}
    tuning = tune(loans, NSGA2(objectives="paper"), factors=factors, responses="hypervolume", replicates=5)
    assert (len(tuning.runs), tuning.miner.population, tuning.miner.iterations) == (9, 40, 30)
    assert not tuning.within_noise
    figure = tuning.plot(tmp_path / "effects.svg")
    assert [axes.get_xlabel() for axes in figure.axes[3:]] == list(factors)
    assert list(figure.axes[0].lines[0].get_ydata()) == tuning.effects["grade"][:2].to_list()
    assert "population = 40 wins" in tuning._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"miner": NSGA2()}, "NSGA2 has no factor 'cr1'"),
        ({"miner": "modprom"}, "expected a search"),
        ({"factors": {}}, "factors must be a dict"),
        ({"factors": {"cr1": 0.5}}, "2 to 9 different numbers"),
        ({"factors": {"cr1": [0.5, 0.5]}}, "2 to 9 different numbers"),
        ({"factors": {"cr1": [0.5, 2]}}, "cr1 must be between 0 and 1"),
        ({"replicates": 0}, "replicates must be"),
        ({"responses": ["completeness"]}, "responses must be some of hypervolume, f_score"),
        ({"executor": "dask"}, "get_executor"),
    ],
)
def test_a_wrong_option_is_refused_before_any_search(etm, options, message):
    with pytest.raises(OptionError, match=message):
        tune(etm, **options)


def test_too_many_searches_and_unlike_objectives_are_refused(etm):
    with pytest.raises(LimitError, match="searches"):
        tune(etm, replicates=10**9)
    with pytest.raises(LimitError, match="searches"):
        repeat(etm, runs=10**9)
    with pytest.raises(OptionError, match="same objectives"):
        repeat(etm, {"a": PAPER, "b": REPLAY})
    with pytest.raises(OptionError, match="same objectives"):
        repeat(etm, {"a": REPLAY}, objectives="paper")


def test_repeats_hold_every_run_and_tell_a_better_search_from_an_equal_one(loans):
    miners = {
        "_short": replace(PAPER, iterations=0),
        "long": replace(PAPER, iterations=40),
        "twin": replace(PAPER, iterations=40),
    }
    result = repeat(loans, miners, runs=12)
    assert result.tests["winner"].to_list() == ["long", "twin", None]
    assert "long beats _short" in result.summary()
    assert "long and twin differ by no more than noise (p = 1)" in result.summary()
    fronts = [replace(miners["long"], seed=seed).fit(loans) for seed in range(12)]
    volumes = pl.Series([front.history["hypervolume"][-1] for front in fronts])
    row = result.to_polars().row(1, named=True)
    assert (row["hypervolume"], row["deviation"], row["lowest"]) == pytest.approx(
        (volumes.mean(), volumes.std(), volumes.min())
    )
    assert result.history.filter(miner="long", seed=3)["hypervolume"].equals(fronts[3].history["hypervolume"])
    assert result.points.filter(miner="long", seed=3)[result.objectives].equals(
        fronts[3].to_polars()[result.objectives]
    )
    convergence = result.plot().axes[0]
    assert [text.get_text() for text in convergence.get_legend().get_texts()] == list(miners)
    assert convergence.lines[1].get_ydata()[-1] == pytest.approx(volumes.median())


def test_one_run_of_one_miner_has_nothing_to_test(etm):
    result = repeat(etm, {"only": REPLAY}, runs=1)
    assert (result.tests.height, result.summary(), result.to_polars()["deviation"][0]) == (0, "", None)


def deviations(log):
    return check(log, REPLAY.fit(log).best()).deviations


def assert_same_on(executor, log):
    for miner in (PAPER, REPLAY):
        here, there = (tune(log, miner, replicates=1, executor=each) for each in (None, executor))
        assert untimed(here.trials).equals(untimed(there.trials))
        assert here.effects.equals(there.effects)
        here, there = (repeat(log, {"one": miner}, runs=3, executor=each) for each in (None, executor))
        assert untimed(here.runs).equals(untimed(there.runs))
        assert here.points.equals(there.points)


def test_threads_give_the_same_result(etm):
    with ThreadPoolExecutor(3) as executor:
        assert_same_on(executor, etm)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers_give_the_same_result_and_refuse_tables(etm):
    etm.variants()
    # A worker that hangs is ended by its alarm, which fails the test.
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork"), signal.alarm, (60,)) as executor:
        assert_same_on(executor, etm)
        for job in (etm.variants, etm.rework, partial(read_log, "any.csv"), partial(deviations, etm)):
            with pytest.raises(ProcmineError, match=r"forked.*spawn"):
                executor.submit(job).result()


def test_too_few_runs_are_not_called_a_draw(etm):
    assert repeat(etm, {"a": PAPER, "b": PAPER}, runs=3).summary() == "It takes at least 4 runs to tell a from b."


def test_a_dask_cluster_gives_the_same_result(etm, cluster):
    with cluster.get_client() as client:
        assert_same_on(client.get_executor(), etm)


def test_an_interruption_cancels_the_searches_that_wait(etm):
    def interrupt(*_):
        raise KeyboardInterrupt

    class Recording(ThreadPoolExecutor):
        def submit(self, *job):
            futures.append(super().submit(*job))
            return futures[-1]

    futures, slow = [], replace(PAPER, iterations=10**9, patience=10**9, time_limit=0.2)
    with Recording(1) as executor, pytest.raises(KeyboardInterrupt):
        repeat(etm, {"slow": slow}, runs=50, executor=executor, progress=interrupt)
    assert futures[-1].cancelled()


QUICK = ["example", "--objectives", "paper", "--population", 10, "--iterations", 3]


def test_the_tune_command_gives_one_answer_wherever_it_runs(cli, cluster, tmp_path):
    arguments = ["tune", *QUICK, "--replicates", 2, "--factor", "cr1=0.1, 0.9", "--factor", "patience=1,2,3"]
    places = [[], ["--workers", 1], ["--cluster", cluster.scheduler_address]]
    here, *others = (json.loads(cli(*arguments, "--json", *place).stdout) for place in places)
    assert others == [here, here]
    printed = cli(*arguments, "--out", tmp_path).stdout
    assert f"--cr1 {here['settings']['cr1']} --patience {here['settings']['patience']}" in printed
    assert pl.read_csv(tmp_path / "runs.csv").to_dicts() == here["runs"]
    assert {file.name for file in tmp_path.iterdir()} == {"runs.csv", "effects.csv", "trials.csv", "effects.svg"}


def test_the_repeat_command(cli, tmp_path):
    done = cli("repeat", *QUICK, "--runs", 4, "--cr1", 0.5, "--out", tmp_path)
    assert all(text in done.stdout for text in ("MoD-ProM", "NSGA-II", "(p = ", "repeats.svg"))
    assert pl.read_csv(tmp_path / "runs.csv").height == 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tune", "--factor", "cr1"], "as in cr1=0.2,0.5,0.8"),
        (["tune", "--factor", "cr1=0,1", "--factor", "cr1=0,1"], "given twice"),
        (["tune", "--cr1", 0.3], "both fixed and tuned"),
        (["tune", "--miner", "nsga2"], "no factor 'cr1'"),
        (["repeat", "--runs", 0], "runs must be"),
        (["repeat", "--workers", 2, "--cluster", "anywhere"], "not both"),
    ],
)
def test_a_wrong_command_is_one_line(cli, tmp_path, arguments, message):
    done = cli(*arguments, "example", "--out", tmp_path / "out")
    assert (done.returncode > 0, len(done.stderr.splitlines()), (tmp_path / "out").exists()) == (True, 1, False)
    assert message in done.stderr
