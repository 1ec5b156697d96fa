"""The commands, as a user meets them."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from driving import ROOT, assert_identical, saved, shell, train
from PIL import Image

import tdsweep
from tdsweep.cli import main
from tdsweep.store.folder import BLENDS, CONFIRMATIONS, Folder

QUICK = ["seeds=6", "episodes=40", "formats=[]"]


def command(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    return stopped.value.code


def test_the_main_job_then_report_and_reproduce():
    done = shell("-m", "algo=sarsa,qlearning", "alpha=0.1,0.5")
    assert done.returncode == 0, done.stderr
    (out,) = Path("outputs").glob("20*_cliff")
    assert str(out) in done.stdout and "100%" in done.stderr
    assert Path("outputs/latest").resolve() == out.resolve()
    table = pd.read_csv(out / "results.csv").set_index(["algo", "alpha"])
    assert table["mean_return"].idxmax() == ("sarsa", 0.5) and set(table["runs"]) == {100}
    assert pd.read_csv(out / "confirmation.csv")["alpha"].tolist() == [0.5, 0.5]

    figure = out / "figures" / "sensitivity_alpha.png"
    drawn = figure.read_bytes()
    shutil.rmtree(out / "figures")
    script = (
        "import sys, tdsweep.cli as c\ntry: c.main()\nfinally: assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, "report", "outputs/latest"], check=True)
    assert figure.read_bytes() == drawn

    Path("conf/env").mkdir(parents=True)
    Path("conf/env/cliff.yaml").write_text("broken: [")
    again = shell("reproduce", out, "out=again")
    assert again.returncode == 0 and "Identical" in again.stdout
    assert Path("again/figures/sensitivity_alpha.png").read_bytes() == drawn


def test_reproduce_notices_one_changed_digit(capsys):
    entry = Folder(tdsweep.run(*QUICK).path).entries()[0]
    arrays = entry.arrays()
    arrays["final_std"][3] = np.nextafter(arrays["final_std"][3], 0)
    np.savez(entry.path / "result.npz", **arrays)
    assert command("reproduce", "outputs/latest") == 1
    assert "final_std differ" in capsys.readouterr().out


def test_confirmation_uses_runs_of_its_own():
    path = tdsweep.run("alpha=0.1,0.9", *QUICK).path
    (fresh,) = saved(path, CONFIRMATIONS).values()
    for tuned in saved(path).values():
        assert not set(fresh["mean_return"]) & set(tuned["mean_return"])


def test_merged_and_filtered_reports_go_to_new_folders():
    tdsweep.run("algo=sarsa", "out=a", *QUICK)
    tdsweep.run("algo=sarsa,qlearning", "out=b", "seeds=10", *QUICK[1:])
    before = Path("b/results.csv").read_bytes()
    assert command("report", "a", "b", "out=both") == 0
    assert pd.read_csv("both/results.csv")["runs"].tolist() == [10, 10]
    assert command("report", "b", "algo=sarsa", "formats=pdf") == 0
    (filtered,) = Path("outputs").glob("*_report")
    assert len(pd.read_csv(filtered / "results.csv")) == 1 and any(filtered.glob("figures/*.pdf"))
    assert "another sweep" in command("report", "a", "out=b")
    assert Path("b/results.csv").read_bytes() == before


@pytest.mark.parametrize("env", ["cliff", "cartpole"])
def test_the_ends_of_a_blend_are_the_two_algorithms(env):
    line = [f"{env=}", *QUICK, "eval.episodes=5"]
    (blend,) = saved(
        tdsweep.run("algo=sarsa,qlearning", "blend=0,0.5,1", *line).path, BLENDS
    ).values()
    for row, algo in ((0, "sarsa"), (2, "qlearning")):
        assert_identical(
            {"g": blend["greedy_return"][row]}, {"g": train([f"{algo=}", *line])["greedy_return"]}
        )


@pytest.mark.parametrize(
    ("line", "frames"), [("env=cliff", 14), ("env=cartpole episodes=20", None)]
)
def test_replay(line, frames):
    (entry,) = Folder(tdsweep.run(*line.split(), "seeds=2", "formats=[]").path).entries()
    assert command("replay", entry.path, "run=1") == 0
    with Image.open(entry.path / "replay.gif") as gif:
        assert gif.n_frames == (frames or entry.arrays()["games"][1, 0] + 1)


def test_list_help_and_cfg(capsys):
    assert command("list") == 0
    listed = capsys.readouterr().out
    for file in [
        *ROOT.glob("conf/algo/*.yaml"),
        *ROOT.glob("conf/env/*"),
        *ROOT.glob("experiments/*"),
    ]:
        assert f"={file.stem} " in listed
    assert "tdsweep -m algo=sarsa,qlearning" in shell("--help").stdout
    shown = yaml.safe_load(shell("-m", "experiment=cliff_mild", "--cfg", "job", "--resolve").stdout)
    assert (shown["algo"]["name"], shown["env"]["cliff_reward"], shown["gamma"]) == (
        "sarsa",
        -20,
        1,
    )
    assert not Path("outputs").exists()


def test_a_dry_run_only_tells(capsys):
    assert command("alpha=0.1,0.5", "seeds=7", "dry_run=true") == 0
    out = capsys.readouterr().out
    assert "alpha=0.5 seeds=7" in out and "2 settings, 14 runs" in out and "of disk" in out
    assert not Path("outputs").exists()


def test_paths_with_spaces_and_accents():
    Path("ma carte é.txt").write_text("S.G")
    done = shell(
        "env=grid", "env.map=ma carte é.txt", "hydra.sweep.dir=mes résultats/un, deux", *QUICK
    )
    assert done.returncode == 0, done.stderr
    assert shell("report", "mes résultats/un, deux").returncode == 0
