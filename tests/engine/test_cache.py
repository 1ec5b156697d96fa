"""Numba's disk cache, in processes of their own."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from driving import ROOT, train

import tdsweep
from tdsweep.config.reading import reading

SCRIPT = "import sys, driving; print(driving.train(sys.argv[1])['mean_return'].tolist())"
SMALL = "seeds=2 episodes=20 eval.episodes=0"


def start(line, path, **variables):
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(path), str(ROOT / "tests")])} | variables
    env.pop("NUMBA_CACHE_DIR", None)
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT, f"{line} {SMALL}"],
        env=env,
        stdout=subprocess.PIPE,
        text=True,
    )


def answer(process):
    return process.communicate()[0].splitlines()[-1]


def expected(line):
    return str(train(f"{line} {SMALL}")["mean_return"].tolist())


@pytest.fixture
def copy(tmp_path):
    """An installed copy of the package, with nothing compiled."""
    package = tmp_path / "site" / "tdsweep"
    shutil.copytree(
        Path(tdsweep.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    shutil.copytree(ROOT / "conf", package / "conf", dirs_exist_ok=True)
    return package


def test_two_processes_fill_one_cache_and_an_edited_helper_takes_effect(copy):
    first = [start(f"algo={algo}", copy.parent) for algo in ("sarsa", "qlearning")]
    assert list(map(answer, first)) == [expected("algo=sarsa"), expected("algo=qlearning")]
    cached = sorted(copy.rglob("*.nbc"))
    for algo in ("sarsa", "qlearning"):
        line = f"algo={algo} alpha=0.2 env=windy"
        assert answer(start(line, copy.parent)) == expected(line)
    assert cached and sorted(copy.rglob("*.nbc")) == cached  # a change of number compiles nothing

    helper = copy / "agents" / "policies" / "epsilon_greedy.py"
    helper.write_text(helper.read_text("utf-8").replace("u < self.epsilon", "u < 0"), "utf-8")
    assert answer(start("algo=qlearning", copy.parent)) == expected("algo=qlearning epsilon=0")


def test_an_edit_to_a_helper_or_a_constant_of_a_task_takes_effect(copy):
    def after(file, old, new):
        path = copy / "tasks" / file
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
        return answer(start("env=cartpole", copy.parent))

    before = answer(start("env=cartpole", copy.parent))
    blind = after("cells.py", "int(np.int32(state))", "0")
    assert len({before, blind, after("cartpole.py", "radians(12)", "radians(2)")}) == 3


def test_with_nowhere_to_cache_it_compiles_and_goes_on(copy, tmp_path):
    for folder in [copy, *(path for path in copy.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()
    (tmp_path / "file").touch()
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "file"))
    assert answer(start("algo=sarsa", copy.parent, **home)) == expected("algo=sarsa")
    assert not any(tmp_path.rglob("*.nbc"))


def test_a_read_only_install_and_a_home_shared_with_another_processor(copy, tmp_path):
    for folder in [copy, *(path for path in copy.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()  # a file in its place stops even root
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert answer(start("algo=sarsa", copy.parent, **home)) == expected("algo=sarsa")
    own = set(tmp_path.rglob("loop.train*.nbc"))
    other = start("algo=sarsa", copy.parent, **home, NUMBA_CPU_NAME="generic")
    assert answer(other) == expected("algo=sarsa")
    assert len(own) == 1 and len(set(tmp_path.rglob("loop.train*.nbc")) - own) == 1


def test_a_cached_kernel_is_not_taken_for_the_users_data():
    Path("mine.py").write_text("def double(x): return 2 * x")
    double = runpy.run_path("mine.py")["double"]
    double.__module__ = __name__
    numba.njit(cache=True)(double)(1)
    with reading() as read:
        (again := numba.njit(cache=True)(double))(1)
    assert again.stats.cache_hits and not read
