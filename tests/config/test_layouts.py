"""Folders of configs as Hydra's users lay them out."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from driving import ROOT, configs, plan, shell

import tdsweep
from tdsweep.common.keys import flatten
from tdsweep.config.arguments import read_command
from tdsweep.config.request import read_request

STOCK = """
import json, hydra
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

ConfigStore.instance().store("schema", {})

@hydra.main("conf", "config", version_base="1.3")
def main(config):
    print("JOB", json.dumps(OmegaConf.to_container(config, resolve=True)))

main()
"""
QUICK = ["seeds=3", "episodes=20", "formats=[]"]
GLOBAL = "# @package _global_\n"
SUBMITIT = "  - override hydra/launcher: submitit_local\n"


def lay_out(files, listing="", adding=""):
    """./conf is a copy of ours, with more in the `defaults` and at the end of its config.yaml."""
    shutil.copytree(ROOT / "conf", "conf")
    primary = Path("conf/config.yaml")
    text = primary.read_text("utf-8").replace("  - _self_\n", "")
    text = text.replace("  - override hydra/help: tdsweep\n", f"  - _self_\n{listing}")
    primary.write_text(text + adding, "utf-8")
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content.replace("PRIMARY", text), "utf-8")


HOT = GLOBAL + "defaults: [override /algo: sarsa]\nalpha: 0.9\nepsilon: 0.3"
GRID = "hydra: {sweeper: {params: {alpha: '0.1,0.2', algo: 'sarsa,qlearning'}}}"
MINE = "defaults: [config, _self_]\nalpha: 0.7"


@pytest.mark.parametrize(
    ("files", "listing", "adding", "line"),
    [
        ({"d/mine.yaml": MINE}, "", "", "--config-dir d --config-name mine"),
        ({"conf/mine.yaml": MINE}, "", GRID, "-cn mine.yaml epsilon=0.2"),
        ({"d/algo/n.yaml": "rule: sarsa"}, "", "", "-cd d algo=n"),
        ({"d/env/w.yaml": "kind: windy"}, "", "hydra: {searchpath: [file://d]}", "env=w"),
        ({"d/env/w.yaml": "kind: windy"}, "", "", "hydra.searchpath=[file://d] env=w"),
        ({"conf/experiment/x.yaml": HOT}, "", "", "+experiment=x epsilon=0.2"),
        ({"conf/experiment/x.yaml": HOT}, "  - experiment: x\n", "", ""),
        (
            {"conf/experiment/x.yaml": HOT, "conf/experiment/y.yaml": GLOBAL + "seed: 4"},
            *("  - experiment: x\n", "", "experiment=y"),
        ),
        (
            {
                "conf/experiment/x.yaml": f"{HOT}\n{GRID}",
                "conf/experiment/y.yaml": GLOBAL + "defaults: [x, _self_]\nepsilon: 0.05",
            },
            *("  - experiment: null\n", "", "experiment=y"),
        ),
        ({"conf/debug/fast.yaml": GLOBAL + "seeds: 2"}, "", "", "+debug=fast alpha=0.1,0.2"),
        ({}, "", "rate: 0.3", "rate=0.1,0.2 alpha=${rate}"),
        (
            {"conf/env/pole.yaml": "kind: cartpole\nbins: [3, 4, 6, 6]\nsuggested: {gamma: 0.9}"},
            *("", "", "env=pole env.bins.0=5,7 episodes=9"),
        ),
    ],
)
def test_the_settings_are_the_jobs_of_a_stock_app(files, listing, adding, line):
    lay_out(files | {"app.py": STOCK}, listing, adding)
    done = subprocess.run(
        [sys.executable, "app.py", "-m", *line.split()], capture_output=True, text=True
    )
    jobs = [json.loads(one[4:]) for one in done.stdout.splitlines() if one.startswith("JOB")]
    assert jobs, done.stderr

    def told(config):
        keys = ("alpha", "epsilon", "seeds", "seed", "algo.rule", "env.bins")
        flat = flatten(config)
        return [*map(flat.get, keys), flat.get("env", flat["env.kind"]).startswith("w")]

    assert sorted(map(told, configs(line)), key=str) == sorted(map(told, jobs), key=str)


@pytest.mark.parametrize("parent", [GRID, "grid: {alpha: [0.1, 0.2]}", "alpha: 0.1"])
@pytest.mark.parametrize("child", ["alpha: 0.9", "grid: {alpha: [0.9]}"])
def test_an_experiments_value_wins_over_the_one_that_it_inherits(parent, child):
    lay_out({"experiments/a.yaml": parent, "experiments/b.yaml": f"defaults: [a]\n{child}"})
    assert {config["alpha"] for config in configs("experiment=b")} == {0.9}


def test_an_experiment_chooses_optunas_sampler():
    pytest.importorskip("hydra_plugins.hydra_optuna_sweeper")
    text = "defaults: [override /hydra/sweeper: optuna, override /hydra/sweeper/sampler: random]"
    lay_out({"experiments/a.yaml": text})
    node = read_request(read_command(["experiment=a"])).composer.node
    assert node["sweeper"]["sampler"]["_target_"].endswith("RandomSampler")


def test_config_path_takes_the_place_of_conf():
    lay_out({"other/config.yaml": "PRIMARY", "other/algo/n.yaml": "rule: sarsa"})
    Path("conf/config.yaml").write_text("broken: [")
    assert configs("--config-path other algo=n")[0]["algo"]["rule"] == "sarsa"
    assert "rule: sarsa" in shell("-cp", "other", "algo=n", "--cfg", "job").stdout


def test_a_primary_config_may_leave_a_group_to_be_chosen():
    lay_out({})
    primary = Path("conf/config.yaml")
    primary.write_text(primary.read_text("utf-8").replace("algo: qlearning", "algo: ???"), "utf-8")
    assert len(configs("algo=sarsa,qlearning")) == 2
    with pytest.raises(tdsweep.UserError, match="chooses no algo"):
        plan("")


@pytest.mark.parametrize(
    ("adding", "line", "out"),
    [
        ("", "out=${hydra:runtime.cwd}/x", "x"),
        ("", "hydra.sweep.dir=runs/${hydra.job.name}", "runs/tdsweep"),
        ("tag: a\nhydra: {run: {dir: 'runs/${tag}_${env.name}'}}", "tag=b", "runs/b_cliff"),
        ("hydra: {run: {dir: a}, sweep: {dir: b}}", "", "b"),
        ("hydra: {run: {dir: a}}", "out=c", "c"),
        ("", "seed=2 hydra.run.dir=${hydra.job.override_dirname}", "seed=2"),
    ],
)
def test_the_folder_may_be_given_in_hydras_way(adding, line, out):
    lay_out({}, adding=adding)
    assert Path(plan(line).execution.out).resolve() == Path(out).resolve()


def test_a_launcher_in_the_config_gets_its_shards_and_no_more():
    lay_out({}, SUBMITIT, GRID)
    done = shell(*QUICK, "shards=2", "confirm=false", "out=x")
    assert done.returncode == 0, done.stderr
    assert len(list(Path("x/jobs/settings").glob("[0-9]*"))) == 2
    assert len(tdsweep.load("x").table) == 4


@pytest.mark.parametrize(
    "text",
    [
        "defaults: [override /hydra/launcher: submitit_local]\nhydra: {launcher: {timeout_min: 7}}",
        "hydra/launcher: submitit_local\nhydra.launcher.timeout_min: 7",
    ],
)
def test_an_experiment_sets_up_its_launcher(text):
    lay_out({"experiments/x.yaml": text})
    request = read_request(read_command(["experiment=x", "hydra.launcher.nodes=2"]))
    launcher = request.composer.node["launcher"]
    assert request.plugin("launcher") == "submitit_local"
    assert (launcher["timeout_min"], launcher["nodes"]) == (7, 2)


def test_callbacks_go_around_the_sweep():
    callback = """
from pathlib import Path
from hydra.experimental.callback import Callback

class Tell(Callback):
    def on_multirun_end(self, config, **more):
        print("Report:", Path("x/report.html").exists())
"""
    lay_out({"tell.py": callback}, adding="hydra: {callbacks: {tell: {_target_: tell.Tell}}}")
    done = shell(*QUICK, "alpha=0.1,0.2", "out=x")
    assert done.stdout.count("Report: True") == 1, done.stderr


@pytest.mark.parametrize(
    ("keys", "pick"),
    [([], max), (["metric=mean_length"], min), (["hydra.sweeper.direction=minimize"], min)],
)
def test_optuna_follows_the_metric_unless_it_is_given_a_direction(keys, pick):
    pytest.importorskip("hydra_plugins.hydra_optuna_sweeper")
    search = ["hydra/sweeper=optuna", "alpha=interval(0.05,1)", "hydra.sweeper.n_trials=4"]
    done = shell(*search, *QUICK, "confirm=false", "out=x", *keys)
    assert done.returncode == 0, done.stderr
    scores = tdsweep.load("x").table["mean_length" if "metric" in str(keys) else "mean_return"]
    best = Path("x/jobs/0/optimization_results.yaml").read_text().partition("best_value:")[2]
    assert float(best) == pytest.approx(pick(scores))


def test_output_in_a_narrow_encoding():
    for arguments in (["list"], ["trace", "steps=2"], ["algo=sarsa,q_lambda", *QUICK]):
        done = subprocess.run(
            [sys.executable, ROOT / "run.py", *arguments],
            capture_output=True,
            env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        )
        assert done.returncode == 0, done.stderr
