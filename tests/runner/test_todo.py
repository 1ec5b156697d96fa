"""A run is trained once, whatever is asked of a folder and however it is stopped."""

import random
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from driving import assert_identical, plan, saved, todos, train
from hypothesis import given, settings
from hypothesis import strategies as st

import tdsweep
from tdsweep.engine import training
from tdsweep.runner import batches, workers
from tdsweep.runner.collector import Collector
from tdsweep.runner.preparing import prepared
from tdsweep.store.folder import BLENDS, CONFIRMATIONS, Folder

TASK = "env=windy env.slip=0.2 env.step_reward=-0.1 episodes=12 env.max_steps=80 formats=[]"


def ask(line, out="x"):
    return tdsweep.run(*f"{TASK} {line} {out=}".split())


def test_more_seeds_train_the_new_runs_and_fewer_train_none(trained):
    line = "algo=sarsa,qlearning blend=0.5 record.runs=8"
    for seeds in (3, 11, 7):
        sweep = ask(f"{line} {seeds=}")
    assert len(trained) == len(set(trained)) == 2 * 2 * 11 and set(sweep.table["runs"]) == {11}
    ask(f"{line} seeds=11", "whole")
    for section in ("settings", CONFIRMATIONS, BLENDS):
        assert_identical(saved("x", section), saved("whole", section))
    assert Path("x/results.csv").read_bytes() == Path("whole/results.csv").read_bytes()


@pytest.mark.parametrize(
    ("more", "replays"),
    [("record.tables=7", 7), ("record.start_value=true", 9), ("record.points=all", 9)],
)
def test_recording_more_replays_only_what_it_needs(more, replays, trained):
    ask("seeds=9 record.points=4")
    line = f"seeds=12 {more} {'record.points=4' * ('points' not in more)}"
    ask(line)
    assert sorted(index for *_, index in trained[9:]) == [*range(replays), 9, 10, 11]
    assert_identical(*saved("x").values(), train(f"{TASK} {line}"))
    trained.clear()
    ask("seeds=2 record.points=2")
    assert not trained


def test_two_recorded_actions_are_both_kept():
    for action in (0, 1):
        sweep = ask(f"seeds=3 record.start_action={action}")
    assert sweep.table["record.start_action"].tolist() == [0, 1]


def test_a_replay_that_differs_fails_and_keeps_what_was_saved():
    (entry,) = Folder(ask("seeds=9").path).entries()
    arrays = entry.arrays()
    arrays["mean_return"][6] += 0.01
    np.savez(entry.path / "result.npz", **arrays)
    with pytest.raises(tdsweep.UserError, match="1 setting failed"):
        ask("seeds=9 record.tables=all")
    assert "run 6 was played again" in Folder(Path("x")).entries()[1].error()
    assert_identical(entry.arrays(), arrays)


def test_a_second_experiment_reuses_the_first(trained):
    Path("experiments").mkdir()
    Path("experiments/a.yaml").write_text("grid: {alpha: [0.1, 0.5]}")
    Path("experiments/b.yaml").write_text("grids: {near: {alpha: [0.5, 0.9]}}")
    for experiment in ("a", "a,b"):
        table = ask(f"experiment={experiment} seeds=2 confirm=false").table
    assert len(trained) == 3 * 2
    rows = [["a", 0.1], ["a", 0.5], ["b.near", 0.5], ["b.near", 0.9]]
    assert table[["grid", "alpha"]].to_numpy().tolist() == rows


@pytest.mark.parametrize("algo", ["qlearning", "dyna_q"])
def test_a_batch_that_runs_out_of_time_hands_back_its_other_runs(algo, monkeypatch, trained):
    line = f"{TASK} {algo=} alpha=0.1,0.5 seeds=60"
    whole, watched = ask(line.removeprefix(TASK), "whole"), training.watched

    def out_of_time(function, arguments, *rest):
        if function.__name__.startswith("train"):
            stop = np.array([False, True])
            return training.compiling.compiled(function, *arguments, stop)(*arguments, stop)
        return watched(function, arguments, *rest)

    trained.clear()
    monkeypatch.setattr(training, "watched", out_of_time)
    assert_identical(saved(ask(line.removeprefix(TASK)).path), saved(whole.path))
    assert len(trained) == len(set(trained))


class Killed(BaseException):
    pass


def carry_on(line, kill_after, order, arrived):
    """Train with a checkpoint after each batch of 3, which come in out of order."""
    add, cut = Collector.add, workers.batches
    left = kill_after

    def add_or_die(collector, result):
        nonlocal left
        if hasattr(collector, "on_disk"):  # it was trained now
            if (left := left - 1) == -1:
                raise Killed
            arrived.update((collector.todo.job.identity, run) for run in result.runs)
        add(collector, result)

    def shuffled(*arguments):
        return iter(sorted(cut(*arguments), key=lambda _: order.random()))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Collector, "add", add_or_die)
        patch.setattr(workers, "SECONDS_PER_CHECKPOINT", 0)
        patch.setattr(workers, "batches", shuffled)
        patch.setattr(batches, "MOST_RUNS", 3)
        try:
            list(
                workers.Runner(1).run(
                    [t for t in todos(prepared(plan(line).jobs)) if t.gaps or t.checkpoints]
                )
            )
        except Killed:
            return


STEPS = st.tuples(
    st.sampled_from(["0.1", "0.5", "0.1,0.5"]), st.integers(1, 14), st.integers(-1, 5)
)


@settings(max_examples=15)
@given(history=st.lists(STEPS, max_size=5), order=st.randoms(), tables=st.sampled_from([5, 9]))
def test_any_history_of_extending_and_killing_ends_as_one_sweep_would(history, order, tables):
    for folder in ("settings", "checkpoints"):
        shutil.rmtree(folder, ignore_errors=True)
    arrived, line = Counter(), f"{TASK} record.runs=4"
    for alphas, seeds, kill_after in history:
        carry_on(f"{line} alpha={alphas} {seeds=}", kill_after, order, arrived)
    carry_on(f"{line} alpha=0.1,0.5 seeds=14 record.tables={tables}", 2, order, Counter())
    carry_on(f"{line} alpha=0.1,0.5 seeds=14 record.tables={tables}", -1, order, Counter())
    for entry in Folder(Path()).entries():
        whole = train(f"{line} alpha={entry.config()['alpha']} seeds=14 record.tables={tables}")
        assert_identical(entry.arrays(), whole)
    assert len(Folder(Path()).entries()) == 2 and not any(Path().glob("checkpoints/*"))


def test_a_kill_inside_a_setting_loses_only_the_batch_in_hand():
    arrived = Counter()
    for kill_after in (2, 1, 3, -1):
        carry_on(f"{TASK} seeds=30", kill_after, random.Random(0), arrived)
    assert list(arrived.values()) == [1] * 30
    assert_identical(*saved(".").values(), train(f"{TASK} seeds=30"))
