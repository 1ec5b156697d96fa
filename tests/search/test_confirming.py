"""`confirm=N` and `confirm=auto`, and the error rates of looking again and again."""

from pathlib import Path

import numpy as np
import pytest
from driving import write
from verdicts import SHAPES, verdicts

import tdsweep
from tdsweep.analysis import sequential

PAIR = ["algo=sarsa,qlearning", "episodes=20", "seeds=30", "formats=[]"]
DRAWS = """
class Draws(Agent):
    skips: int = 0
    shift: float = 0.0
    logs = {"loss": "lower"}

    def setup(self):
        self.loss = 0.0

    def learn(self, step):
        for _ in range(self.skips + 1):
            self.q[0, 0] = self.loss = self.shift + self.rng.normal()
"""


@pytest.mark.parametrize(("looks", "z"), [(1, 1.960), (2, 2.178)])
def test_the_boundary_is_pococks(looks, z, monkeypatch):
    """His table has equal groups, so that the second look has twice the runs of the first."""
    monkeypatch.setattr(sequential, "GROWTH", 2)
    assert sequential.boundary.__wrapped__(looks, 0.05) == pytest.approx(z, abs=1e-3)


@pytest.mark.long
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("gap", [0, 0.101])
def test_false_verdicts_stay_under_one_in_twenty(shape, gap):
    found, _ = verdicts(shape, gap, trials=1500)
    assert np.mean(np.isin(found, ["worse", "equal"] if gap else ["better", "worse"])) <= 0.05


@pytest.mark.parametrize("gap", [0.2, 0.5, 1])
def test_true_gaps_are_found(gap):
    assert np.mean(verdicts("normal", gap, trials=300)[0] == "better") >= 0.9


def test_a_number_of_fresh_runs():
    assert len(tdsweep.run(*PAIR, "confirm=77").fresh_runs) == 2 * 77


@pytest.fixture
def draws():
    """Algorithms a and b score alike, with luck of their own, and c scores far worse."""
    write("draws.py", DRAWS)
    for name, values in {"a": "skips: 0", "b": "skips: 1", "c": "shift: 9.0"}.items():
        Path("conf/algo").mkdir(parents=True, exist_ok=True)
        Path(f"conf/algo/{name}.yaml").write_text(f"rule: draws.py\n{values}")
    return "env=bandit", "steps=1", "metric=mean_loss", "confirm=auto", "formats=[]"


def test_auto_gives_each_pair_what_it_needs(draws, capsys):
    sweep = tdsweep.run("algo=a,b,c", *draws)
    (close,) = sweep.comparisons.query("worse != 'c'").itertuples()
    assert close.equal and 1000 < close.runs < 10_000
    assert 100 <= (sweep.fresh_runs["algo"] == "c").sum() < 125
    assert "are equal to within" in capsys.readouterr().out


def test_the_cap_holds_and_the_report_says_what_would_settle_it(draws, capsys):
    (row,) = tdsweep.run("algo=a,b", "verdict.most_runs=50", *draws).comparisons.itertuples()
    assert row.runs == 50 < row.runs_to_settle and row.tied and not row.equal
    assert "would settle it" in capsys.readouterr().out


def test_enough_fixed_runs_show_equality_too(draws):
    (row,) = tdsweep.run(
        "algo=a,b", *draws[:3], "confirm=20000", "formats=[]"
    ).comparisons.itertuples()
    assert row.equal and row.runs_to_settle is None
