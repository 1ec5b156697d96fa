"""The files of a report, and what the terminal says."""

import csv
import io
import re

import numpy as np
import pytest
from rich.console import Console
from synthetic import add, config_of, save, write

from tdsweep.analysis.findings import find
from tdsweep.analysis.loading import load
from tdsweep.cli import main
from tdsweep.report.build import write_report
from tdsweep.report.terminal import show

FOUR = {"algo": ["sarsa", "qlearning"], "alpha": [0.1, 0.5]}
HEADER = ["tuned", "fresh", "fresh_low", "fresh_high"]


def rows(file):
    return list(csv.DictReader(io.StringIO(file.read_text(encoding="utf-8"))))


def printed(sweep, findings=None, width=1000):
    console = Console(file=io.StringIO(), width=width)
    show(sweep, findings or find(sweep), console)
    return console.file.getvalue()


def test_a_report_is_complete_and_the_same_bytes_every_time(tmp_path):
    sweep = write(tmp_path / "sweep", FOUR)
    files = []
    for out in (tmp_path / "a", tmp_path / "b"):
        write_report(sweep, out, ["png", "svg", "pdf"])
        files.append({f.relative_to(out).as_posix(): f.read_bytes() for f in out.rglob("*.*")})
    assert files[0] == files[1]
    assert all(name[:-3] + "csv" in files[0] for name in files[0] if name.endswith(".png"))
    assert {"figures/sensitivity_alpha.png", "figures/learning_curves.pdf"} <= set(files[0])
    assert all((out / row["folder"] / "result.npz").exists() for row in rows(out / "results.csv"))
    first = rows(out / "confirmation.csv")[0]
    fresh = sweep.contests()[0].winners[0].fresh.values["mean_return"].mean()
    assert list(first) == ["algo", "alpha", *HEADER]
    assert (first["algo"], first["alpha"], float(first["fresh"])) == ("sarsa", "0.5", fresh)
    assert [float(row["place_1"]) for row in rows(out / "ranking.csv")] == [1, 0]


def test_only_our_own_stale_files_are_removed(tmp_path):
    write_report(write(tmp_path, FOUR), tmp_path)
    (tmp_path / "figures" / "mine.png").write_text("kept")
    write_report(load(tmp_path, where={"algo": ["sarsa"], "alpha": ["0.5"]}), tmp_path)
    left = {file.name for file in tmp_path.glob("figures/*.png")}
    assert left == {"mine.png", "learning_curves.png", "maps.png"}
    assert not (tmp_path / "ranking.csv").exists()
    assert (tmp_path / "confirmation.csv").read_text().split() == [",".join(["algo", *HEADER])]


def test_odd_names_stay_text_everywhere(tmp_path):
    title, names = r"<b> costs $5 or $\bad", ["=1+1", "[bold]$a$"]
    spec = {"kind": "sensitivity", "x": "grid", "title": title, "name": "../out"}
    sweep = write(tmp_path, {"grid": names}, figures=[spec], formats=["svg"])
    findings = write_report(sweep, tmp_path)
    svg = (tmp_path / "figures" / "out.svg").read_text(encoding="utf-8")
    assert r"&lt;b&gt; costs $5 or $\bad" in svg and "[bold]$a$" in svg
    assert [row["grid"] for row in rows(tmp_path / "results.csv")] == ["'=1+1", "[bold]$a$"]
    assert "grid=[bold]$a$" in printed(sweep, findings)


def test_a_declared_figure_that_cannot_be_filled_is_left_out_with_a_note(tmp_path):
    sweep = write(tmp_path, {"alpha": [0.5]}, figures=[{"kind": "sensitivity", "x": "alpah"}])
    (note,) = write_report(sweep, tmp_path).advice
    assert "sensitivity_alpah is left out" in note.text and "Did you mean alpha?" in note.text


def test_blend_scores_are_saved_beside_their_figure(tmp_path):
    write(tmp_path, {"algo": ["sarsa", "qlearning"]})
    scores = {"greedy_return": np.array([[1.0, 3], [5, 9]]), "greedy_truncated": np.zeros((2, 2))}
    config = config_of({"algo": "qlearning", "blend": [0, 1]})
    save(tmp_path / "blends", config, {"beta": np.array([0.0, 1.0]), **scores})
    write_report(load(tmp_path), tmp_path)
    saved = [(r["beta"], r["greedy_return"]) for r in rows(tmp_path / "figures" / "blend.csv")]
    assert saved == [("0.0", "2.0"), ("1.0", "7.0")]
    assert (tmp_path / "figures" / "blend.png").exists()


def test_a_sweep_in_which_everything_failed_still_reports(tmp_path):
    for alpha in (0.1, 0.5):
        save(tmp_path / "settings", config_of({"alpha": alpha}), "boom")
    sweep = load(tmp_path)
    assert "2 settings failed" in printed(sweep, write_report(sweep, tmp_path))
    assert [row["status"] for row in rows(tmp_path / "results.csv")] == ["failed"] * 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("score", [np.nan, -1e300])
def test_a_ragged_grid_with_wild_scores_and_single_runs_draws_cleanly(tmp_path, score):
    base = [{"alpha": a, "epsilon": e, "seeds": 1} for a in (0.1, 0.5) for e in (0.1, 0.2)]
    own = [{"algo": "q_lambda", "algo.lam": lam, "env": "windy"} for lam in (0.5, 0.9)]
    sweep = write(tmp_path, base[1:] + own, lambda c: score if c.get("algo.lam") == 0.9 else 1.0)
    write_report(sweep, tmp_path)
    assert all((tmp_path / f"figures/sensitivity_{key}.png").exists() for key in sweep.axes.swept)


def test_the_terminal_marks_the_best_and_wraps_no_command(tmp_path):
    output = printed(write(tmp_path, FOUR), width=60)
    (best,) = (line for line in output.splitlines() if line.rstrip().endswith("  best"))
    assert best.split()[:2] == ["sarsa", "0.5"] and "sarsa beats qlearning by" in output
    assert f"\n  tdsweep refine {tmp_path}\n" in output


def test_the_terminal_stays_short(tmp_path):
    axes = {"env.slip": [k / 100 for k in range(30)], "alpha": [k / 10 for k in range(1, 11)]}
    output = printed(write(tmp_path, axes))
    assert len(output.splitlines()) < 60
    assert len(re.findall(r"^\S+ +0.[456] .* (best|tied)", output, re.M)) == 30


def test_the_terminal_fits_80_columns_with_the_score_whole(tmp_path):
    keys = ("alpha", "algo.a_parameter_with_a_long_name", "algo.another_of_that_kind")
    axes = {"env": ["cliff", "windy"], "algo": ["expected_sarsa", "x" * 90]} | dict.fromkeys(
        keys, (0.125, 0.5)
    )
    sweep = write(tmp_path, axes)
    output = printed(sweep, width=80)
    assert max(len(line) for line in output.splitlines() if not line.startswith("  tdsweep")) <= 80
    table = output.partition("\nenv=cliff\n")[0]
    assert all(
        str(w.setting.score()) in table for contest in sweep.contests() for w in contest.winners
    )


@pytest.mark.parametrize(
    ("other", "sentence"),
    [(np.arange(30.0), "score identically in every run"), (np.arange(30.0)[::-1], "cannot tell")],
)
def test_the_terminal_says_when_there_is_no_difference(tmp_path, other, sentence):
    add(tmp_path, {"algo": "sarsa"}, mean_return=np.arange(30.0))
    add(tmp_path, {"algo": "qlearning"}, mean_return=other)
    assert sentence in printed(load(tmp_path))


def test_a_long_entry_is_no_path(tmp_path):
    write(tmp_path, FOUR)
    with pytest.raises(SystemExit, match="0"):
        main(["report", str(tmp_path), f"figures={{kind: curves, name: x, title: {'a ' * 200}}}"])
    assert (tmp_path / "figures/x.png").exists()
