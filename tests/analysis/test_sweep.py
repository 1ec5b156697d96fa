"""Loading, pooling, filtering, and working out the shape of a sweep."""

import re

import numpy as np
import pytest
import scipy.stats
from synthetic import add, config_of, grid, save, write

from tdsweep.analysis.loading import load
from tdsweep.common.errors import UserError
from tdsweep.store.entries import RESULT

FOUR = {"algo": ["sarsa", "qlearning"], "alpha": [0.1, 0.5]}


@pytest.fixture(scope="module")
def four(tmp_path_factory):
    return write(tmp_path_factory.mktemp("four"), FOUR)


def test_table_and_runs_agree_with_the_saved_arrays(four):
    table, runs = four.table, four.runs
    assert list(table)[:8] == [
        *("algo", "alpha", "status", "runs", "total_steps"),
        *("mean_return", "mean_return_low", "mean_return_high"),
    ]
    assert len(runs) == 120 and table.total_steps.tolist() == [3000] * 4
    for index, row in table.iterrows():
        saved = np.load(four.path / row.folder / RESULT)["mean_return"]
        assert runs[runs.setting == index].mean_return.tolist() == saved.tolist()
        assert row.mean_return == pytest.approx(saved.mean())
    assert "4 settings (2 algo x 2 alpha), 120 runs" in repr(four)


def test_curves_and_tables_come_as_arrays(four):
    assert four.q(algo="sarsa", alpha=0.5).shape == (1, 12, 4)
    assert four.curve(algo="sarsa", alpha=0.5).x.tolist() == list(range(1, 21))
    with pytest.raises(UserError, match="2 settings match"):
        four.curve(algo="sarsa")


def test_swept_seeds_pool_into_one_setting_and_one_curve(tmp_path):
    sweep = write(tmp_path, {"seed": [0, 1, 2]}, lambda config: 10.0 * config["seed"])
    curve = sweep.curve()
    assert sweep.table.runs.tolist() == [90] and sweep.axes.swept == []
    expected = scipy.stats.ttest_1samp(curve.kept, 0).confidence_interval()
    assert np.allclose([curve.low, curve.high], expected)


def test_a_merge_never_counts_a_run_twice(tmp_path):
    write(tmp_path / "a", {"alpha": [0.1, 0.5], "seeds": [30]})
    more = write(tmp_path / "b", {"alpha": [0.5, 0.9], "seeds": [100], "record.runs": [5]})
    write(tmp_path / "c", {"alpha": [0.9], "seed": [7]})
    merged = load(*(tmp_path / name for name in "abca"))
    assert merged.table.runs.tolist() == [30, 100, 130]
    assert merged.table.mean_return[1] == more.table.mean_return[0]


def test_a_merge_keeps_two_revisions_apart(tmp_path):
    write(tmp_path / "old", {"revisions.algo": [1]})
    write(tmp_path / "new", {"revisions.algo": [2]}, lambda config: 0.0)
    table = load(tmp_path / "old", tmp_path / "new").table
    assert table[["algo.version", "runs"]].values.tolist() == [["1", 30], ["2", 30]]


def test_known_entries_are_not_read(tmp_path):
    entry = write(tmp_path, {"alpha": [0.1]}).settings[0].parts[0].entry
    known = {entry.path: (entry.config(), entry.arrays())}
    (entry.path / RESULT).unlink()
    assert load(tmp_path, known=known).table.runs.tolist() == [30]


def test_failed_settings_are_marked_and_damaged_ones_left_out(tmp_path):
    file = write(tmp_path, {"alpha": [0.1, 0.5]}).settings[1].parts[0].entry.path / RESULT
    file.write_bytes(file.read_bytes()[:100])
    save(tmp_path / "settings", config_of({"alpha": 0.4}), "Traceback\nboom")
    sweep = load(tmp_path)
    assert sweep.table[["alpha", "status"]].values.tolist() == [[0.1, "ok"], [0.4, "failed"]]
    assert len(sweep.runs) == 30


def test_filters_take_typed_text_and_spare_settings_without_the_key(tmp_path):
    rows = [{"algo": "sarsa"}, *grid({"algo": ["q_lambda"], "algo.lam": [0.5, 1.0]})]
    write(tmp_path, rows)
    assert load(tmp_path, where={"algo.lam": ["1"]}).table.algo.tolist() == ["sarsa", "q_lambda"]
    assert len(load(tmp_path, where={"algo": ["Q_Lambda"]}).settings) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": {"alpah": ["0.1"]}}, "no key alpah. Did you mean alpha?"),
        ({"where": {"alpha": ["0.2"]}}, "alpha=0.2 matches no setting. Choose from 0.1, 0.5."),
        ({"metric": "mean_retrun"}, "metric=mean_retrun is unknown. Did you mean mean_return?"),
        (
            {"metric": "rms_error"},
            "metric=rms_error cannot judge these runs. Choose from mean_return",
        ),
    ],
)
def test_bad_input_names_the_fix(four, options, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load(four.path, **options)


def test_a_value_that_follows_from_a_choice_is_a_column_but_no_axis(tmp_path):
    tasks = [{"env": "cliff", "gamma": 1.0}, {"env": "maze", "gamma": 0.9, "episodes": 50}]
    rules = [{"algo": name, "algo.rule": name} for name in ("sarsa", "qlearning")]
    rows = [task | rule | {"alpha": a} for task in tasks for rule in rules for a in (0.1, 0.5)]
    axes = write(tmp_path, rows).axes
    assert (axes.conditions, axes.parameters) == (["env"], ["algo", "alpha"])
    assert axes.columns == ["env", "episodes", "algo", "alpha", "gamma"]


def test_zipped_keys_move_together(tmp_path):
    pairs = [{"alpha": 0.1, "epsilon": 0.3}, {"alpha": 0.5, "epsilon": 0.1}]
    axes = write(tmp_path, [pair | {"gamma": g} for pair in pairs for g in (0.9, 1.0)]).axes
    assert axes.independent(axes.parameters) == ["alpha", "gamma"]


def test_maps_are_named_as_typed_and_kept_apart(tmp_path):
    write(tmp_path, {"alpha": [0.5]})
    for rows, name in ((["SG"], "a.txt"), (["S.G"], "b.txt"), (["S..G"], "b.txt")):
        add(tmp_path, {"env.map": rows, "overrides": [f"env.map={name}"]})
    labels = [label for label in load(tmp_path).table["env.map"] if ".txt" in label]
    assert [label[:5] for label in labels] == ["a.txt", "b.txt", "b.txt"]
    assert labels[0] == "a.txt" and labels[1] != labels[2]
