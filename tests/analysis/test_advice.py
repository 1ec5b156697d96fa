"""Each warning, when it is due, and the command that comes with it."""

import shlex

import numpy as np
import pytest
from driving import shell
from synthetic import add, config_of, save, write

import tdsweep
from tdsweep.analysis.findings import find
from tdsweep.analysis.loading import load
from tdsweep.analysis.ranges import beyond
from tdsweep.store.entries import RESULT


def advice(sweep):
    return {one.kind: one for one in find(sweep).advice}


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def out(tmp_path):
    return (tmp_path / "out").relative_to(tmp_path)


def test_a_sound_sweep_gets_no_warning(out):
    assert advice(write(out, {"algo": ["sarsa", "qlearning"], "alpha": [0.1, 0.5, 0.9]})) == {}


@pytest.mark.parametrize(
    ("key", "values", "edge", "expected"),
    [
        ("alpha", [0.1, 0.2, 0.3], 0.3, [0.4, 0.5]),
        ("alpha", [0.1, 0.2, 0.3], 0.2, []),
        ("alpha", [0.1, 0.5], 0.5, [0.9, 1]),
        ("alpha", [0.01, 0.1, 1.0], 0.01, [0.0001, 0.001]),
        ("alpha", [0.1, 0.15, 0.2], 0.1, [0.04, 0.07]),
        ("alpha", [0.5, 1.0], 1.0, []),
        ("gamma", [0.9, 1.0], 1.0, []),
        ("epsilon", [0.0, 0.1], 0.0, []),
        ("algo.n", [1, 2, 4, 8], 8, [16, 32]),
        ("algo.n", [1, 2, 4, 8], 1, []),
        ("alpha", [0.1, 0.23333, 0.36667, 0.5], 0.5, [0.6, 0.8]),
        ("alpha", [1 / 16, 1 / 8, 1 / 4, 1 / 2], 1 / 16, [1 / 64, 1 / 32]),
        ("epsilon", [0.01, 0.03, 0.1], 0.01, [0, 0.003]),
        ("gamma", [0.99, 0.991], 0.991, [0.992, 0.993]),
    ],
)
def test_ranges_widen_in_their_own_spacing_up_to_natural_limits(key, values, edge, expected):
    assert beyond(key, values, edge) == expected


def test_what_more_runs_can_cure_comes_with_one_command(out):
    found = find(write(out, {"algo": ["sarsa"], "alpha": [0.1, 0.2], "seeds": [5]})).advice
    assert [(one.kind, one.command) for one in found] == [
        ("seeds", ""),
        ("edge", "tdsweep refine out"),
    ]


def test_cut_offs_are_a_warning_except_where_they_are_success(out):
    write(out, {"alpha": [0.5]})
    add(
        out,
        {"env": "cartpole", "env.kind": "cartpole"},
        truncated=np.full(30, 0.9),
        length_direction=1,
    )
    assert "cut-off" not in advice(load(out))
    add(out, {"alpha": 0.1}, truncated=np.full(30, 0.4))
    warning = advice(load(out))["cut-off"]
    assert "40%" in warning.text and warning.command == "tdsweep alpha=0.1 env.max_steps=10000"


def test_a_key_without_effect_is_named_for_that_algorithm_alone(out):
    write(out, {"algo": ["sarsa"], "gamma": [0.9, 1.0]})
    same = {"mean_return": np.arange(30.0), "final_std": np.ones(30)}
    for gamma in (0.9, 1.0):
        add(out, {"algo": "mine", "gamma": gamma}, **same)
    texts = [one.text for one in find(load(out)).advice if one.kind == "no effect"]
    assert len(texts) == 1 and texts[0].startswith("gamma had no effect on mine")


def test_unfinished_damaged_failed_and_diverged_are_all_told(out):
    sweep = write(out, {"alpha": [0.1, 0.5]}, finished=False)
    (sweep.settings[0].parts[0].entry.path / RESULT).write_bytes(b"")
    save(out / "settings", config_of({"alpha": 0.3}), "Traceback\nValueError: boom\n")
    add(out, {"alpha": 0.8}, diverged=np.arange(30) < 2)
    found = advice(load(out))
    assert {"unfinished", "damaged"} <= found.keys()
    assert find(load(out)).advice[-1].command == "tdsweep refine out"
    assert "alpha=0.3: ValueError: boom" in found["failed"].text
    assert "2 of 30 runs" in found["diverged"].text


@pytest.mark.parametrize("where", [None, {"alpha": ["0.05", "0.1"]}])
def test_the_printed_command_really_confirms_the_winner(where):
    path = "a swéep"
    tdsweep.run("alpha=0.05,0.1,0.5", "episodes=40", "n_jobs=1", "confirm=false", f"out='{path}'")
    assert "unconfirmed" in advice(load(path, where=where))
    assert shell(*shlex.split(find(load(path, where=where)).advice[-1].command)[1:]).returncode == 0
    assert load(path, where=where).contests()[0].is_confirmed
