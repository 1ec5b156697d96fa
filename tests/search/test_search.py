"""A search is still a sweep, and finds what a fine grid finds."""

import json
from pathlib import Path

import numpy as np
import pytest
from driving import assert_identical, held_after, plan, saved, shell, write
from hypothesis import given
from hypothesis import strategies as st

import tdsweep
from tdsweep.analysis.findings import find
from tdsweep.analysis.importance import importance_in_search
from tdsweep.commands.reproduce import reproduce
from tdsweep.search import racing
from tdsweep.store.searches import SavedSearch, Span

RANGES = ["alpha=tag(log,interval(0.01,1))", "epsilon=interval(0,0.5)"]
SMALL = [
    "algo=sarsa,qlearning",
    *RANGES,
    "search.runs=300",
    "episodes=20",
    "seeds=30",
    "formats=[]",
]
# It pays the agent's own action, which is a known function of two of its three parameters.
BOWL = """
class Guess(Agent):
    x: float = 0.5
    y: float = 0.5
    idle: float = 0.5
    logs = {"loss": "lower"}

    def setup(self):
        self.loss = 0.0

    def learn(self, step):
        self.q[0, 0] = math.inf if self.x > 0.95 else 0.0
        self.loss = 9 * (self.x - 0.3) ** 2 + (self.y - 0.8) ** 2 + 0.01 * self.rng.normal()
"""


def records(path):
    return {file.name: json.loads(file.read_bytes()) for file in Path(path).glob("searches/*.json")}


def assert_same_sweep(one, other):
    assert records(one) and records(one) == records(other)
    for section in ("settings", "slices", "confirmations"):
        assert_identical(saved(one, section), saved(other, section))


@given(st.floats(1e-6, 1e3), st.floats(1.01, 1e4), st.booleans(), st.floats(-0.2, 1.2))
def test_proposals_stay_inside_with_few_digits(low, ratio, log, place):
    value = Span(low, high := low * ratio, log).value(place)
    assert low <= value <= high
    assert value in (low, high) or float(f"{value:.6g}") == value


@given(st.integers(20, 200_000), st.sampled_from(["racing", "random"]))
def test_a_search_spends_its_budget_and_no_more(budget, method):
    search = SavedSearch("", "", 1, method, {}, [], [], budgets=[budget])
    assert 0.65 * budget <= sum(s.points * s.runs for s in racing.phases(search)) <= budget


def test_it_finds_a_known_optimum_and_what_matters():
    write("bowl.py", BOWL)
    ranges = [f"algo.{key}=interval(0,1)" for key in ("x", "y", "idle")]
    sweep = tdsweep.run("algo=bowl.py", *ranges, "env=bandit", "steps=4", "metric=mean_loss")
    (search,) = sweep.searches
    found = search.winner.keys
    assert found["algo.x"] == pytest.approx(0.3, abs=0.02)
    assert found["algo.y"] == pytest.approx(0.8, abs=0.05)
    assert sweep.trials["mean_loss"].isna().any()  # those that diverged only lost
    shares = importance_in_search(search.record)
    assert shares["algo.x"] > 0.7 > shares["algo.y"] > 0.02 > shares["algo.idle"]
    reach = (search.tolerance / 9) ** 0.5
    assert search.near_range("algo.x") == pytest.approx((0.3 - reach, 0.3 + reach), abs=0.02)
    assert search.near_range("algo.idle") == (0, 1)
    drawn = {file.stem for file in sweep.path.glob("figures/*.png")}
    assert {"sensitivity_algo.x", "importance", "progress"} <= drawn


def test_workers_kills_and_repeats_change_nothing(trained):
    sweep = tdsweep.run(*SMALL, "n_jobs=1", "out=a")
    assert sweep.trials.groupby("algo")["runs"].sum().nunique() == 1
    trained.clear()
    tdsweep.run(*SMALL, "out=a")
    assert not trained
    with held_after(1, *SMALL, "n_jobs=2", "out=b") as process:
        process.kill()
    for file in Path("b/searches").glob("sarsa*"):  # as if the kill had come in round 3
        record = json.loads(file.read_bytes())
        file.write_text(json.dumps(record | {"rounds": record["rounds"][:2], "winner": None}))
    tdsweep.run(*SMALL, "n_jobs=2", "out=b")
    assert_same_sweep("a", "b")
    assert reproduce("a", n_jobs="1")


@pytest.mark.parametrize("engine", ["hydra/launcher=joblib shards=1", "backend=dask n_jobs=1"])
def test_clusters_give_the_same(engine):
    line = [*SMALL[:3], "search.runs=40", *SMALL[4:]]
    tdsweep.run(*line, "out=a")
    alone = ["hydra.launcher.n_jobs=1"] * ("launcher" in engine)
    assert not (done := shell(*line, *engine.split(), *alone, "out=b")).returncode, done.stderr
    assert_same_sweep("a", "b")


def test_a_larger_budget_adds_rounds():
    first = tdsweep.run(*SMALL, "out=x").trials
    sweep = tdsweep.run(*SMALL[:3], "search.runs=700", *SMALL[4:], "out=x")
    assert [record["budgets"] for record in records("x").values()] == [[300, 400]] * 2
    again = sweep.trials[sweep.trials["round"] <= first["round"].max()]
    assert again.reset_index(drop=True).equals(first) and len(sweep.table) == 2


def test_no_stream_serves_twice(trained):
    sweep = tdsweep.run(*SMALL, "out=x")
    searching = {trial.seed for one in sweep.searches for trial in one.record.trials}
    assert 0 not in searching and len(sweep.fresh_runs) == 60
    for one in sweep.searches:
        assert racing.standings(one.record)[0].runs >= 20


def test_choices_whole_numbers_and_conditions():
    sweep = tdsweep.run(
        "algo=sarsa,n_step_sarsa",
        "algo.n=int(interval(1,8))",
        "alpha=interval(0.1,1)",
        "epsilon=0.01,0.3",
        "episodes=10,20",
        *SMALL[3:4],
        *SMALL[5:],
    )
    trials = sweep.trials
    assert len(sweep.searches) == 4 and set(trials["epsilon"]) == {0.01, 0.3}
    assert set(trials["algo.n"].dropna()) == set(range(1, 9))
    assert trials.loc[trials["algo"] == "sarsa", "algo.n"].isna().all()
    assert "uneven" not in {one.kind for one in find(sweep).advice}


@pytest.mark.parametrize("alpha", ["interval(0.1,0.5)", "0.1,0.5"])
def test_algorithms_with_ranges_of_their_own_are_compared(alpha):
    Path("experiments").mkdir()
    Path("experiments/own.yaml").write_text(
        f"grids: {{a: {{algo: sarsa, alpha: '{alpha}'}},"
        " b: {algo: qlearning, alpha: 'interval(0.5,1)'}}"
    )
    (row,) = tdsweep.run("experiment=own", *SMALL[3:]).comparisons.itertuples()
    assert {row.better, row.worse} == {"sarsa", "qlearning"}


def test_random_search_is_uniform():
    trials = tdsweep.run(*RANGES, "search.method=random", "episodes=2", *SMALL[5:]).trials
    assert len(trials) == 400
    for places in (trials["epsilon"] / 0.5, 1 + np.log10(trials["alpha"]) / 2):
        assert np.abs(np.sort(places) - np.linspace(0, 1, 400)).max() < 1.95 / 20  # Kolmogorov's


def test_tune_searches_what_is_declared_and_not_given():
    write("bowl.py", BOWL)
    spaces = plan("search.all=true algo=dyna_q,bowl.py,ucb gamma=0.9 algo.y=1").spaces
    assert [set(space.spans) for space in spaces] == [
        {"alpha", "epsilon", "algo.planning_steps"},
        {"alpha", "epsilon", "algo.x", "algo.idle"},
        {"algo.c"},
    ]


@pytest.mark.parametrize(
    ("word", "says"),
    [
        ("alpha=interval(0.5,0.5)", "empty"),
        ("alpha=interval(0.9,0.1)", "reversed"),
        ("alpha=interval(0.1,2)", "from 0 to 1"),
        ("gamma=interval(-1,1)", "from 0 to 1"),
        ("epsilon=tag(log,interval(0,1))", "above 0"),
        ("env.slip=interval(0,0.5)", "no parameter"),
        ("episodes=int(interval(1,9))", "no parameter"),
    ],
)
def test_a_bad_interval_is_refused_by_name(word, says):
    with pytest.raises(tdsweep.UserError, match=says) as error:
        plan(word)
    assert str(error.value).startswith(word.partition("=")[0] + "=") and "interval" in str(
        error.value
    )


def test_only_exploring_cuts_episodes_short_and_costly_slices_get_few_runs():
    sweep = tdsweep.run("epsilon=interval(0.01,1)", "search.runs=100", "episodes=30", *SMALL[5:])
    (search,) = sweep.searches
    assert {trial.cutoff for trial in search.record.rounds[0]} == {1500}
    assert {trial.cutoff for trial in search.record.rounds[-1]} == {None}
    runs = {setting.keys["epsilon"]: setting.runs for setting in search.slices["epsilon"]}
    assert (runs[0.01], runs[1]) == (30, 3)
    assert "n = 3 to 30 runs" in tdsweep.figures.slices(sweep, "epsilon").get_label()
