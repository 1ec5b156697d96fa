"""Ways to drive tdsweep from a test."""

import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import numpy as np

from tdsweep.config.arguments import read_command
from tdsweep.config.planning import make_plan
from tdsweep.config.request import read_request
from tdsweep.runner.preparing import prepared
from tdsweep.runner.todo import survey
from tdsweep.runner.workers import Runner
from tdsweep.runner.workloads import workload
from tdsweep.store.folder import SETTINGS, Folder

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, str(ROOT / "run.py")]


def plan(line):
    """`line` is a string of overrides without spaces in them, or a list of any."""
    return make_plan(read_request(read_command(line.split() if isinstance(line, str) else line)))


def configs(line):
    return [job.config for job in plan(line).jobs]


def job(line):
    (only,) = prepared(plan(line).jobs)
    return only


def work(line):
    """The task and model of one setting, built."""
    return workload(job(line))


def train_all(line, n_jobs=1):
    """(config, arrays) for each setting, without the report."""
    jobs = prepared(plan(line).jobs)
    with tempfile.TemporaryDirectory() as folder:
        outcomes = Runner(n_jobs).run(todos(jobs, folder))
        results = {todo.job.identity: result for todo, result in outcomes}
    for result in results.values():
        assert not isinstance(result, str), result
    return [(job.config, results[job.identity]) for job in jobs]


def todos(jobs, folder="."):
    return [todo for todo, _ in survey(jobs, Path(folder, SETTINGS))]


def train(line, n_jobs=1):
    ((_, arrays),) = train_all(line, n_jobs)
    return arrays


def shell(*arguments, **variables):
    """The real command, in a process of its own."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | variables,
    )


# Says so on its output when it is about to save one setting too many, and waits for its input.
_HOLDING = """
import sys
from tdsweep.cli import main

left = int(sys.argv.pop(1))

def hold(event, arguments):
    global left
    if event == "os.rename" and "settings" in str(arguments[1]) and (left := left - 1) == -1:
        print("held", file=sys.__stdout__, flush=True)
        sys.stdin.readline()

sys.addaudithook(hold)
main()
"""


def held_after(settings, *arguments):
    """The running command, standing still once it has saved so many settings.

    It goes on when its input is closed, so a test can act at a known point without racing it.
    """
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", _HOLDING, str(settings), *arguments]
    process = subprocess.Popen(command, text=True, **pipes)
    assert "held\n" in process.stdout, process.stderr.read()
    return process


def released(name):
    """A copy of a folder that an earlier version wrote."""
    return shutil.copytree(ROOT / "tests/store/released" / name, Path(name))


def write(name, text):
    """A user's file, with the usual imports on its first line."""
    imports = "import math, random, heapq, numpy as np; from tdsweep import *"
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(imports + textwrap.dedent(text))


def saved(path, section=SETTINGS):
    """A sweep folder's arrays, by identity."""
    return {entry.identity: entry.arrays() for entry in Folder(Path(path)).entries(section)}


def assert_identical(one, other):
    assert one and one.keys() == other.keys()
    for key, value in one.items():
        if isinstance(value, dict):
            assert_identical(value, other[key])
        else:
            np.testing.assert_array_equal(value, other[key], err_msg=key, strict=True)


def assert_near(values, expected, error=0.0):
    """The mean is within four combined standard errors of a value with standard error `error`."""
    values = np.asarray(values, float)
    allowed = 4 * np.hypot(values.std(ddof=1) / np.sqrt(len(values)), error)
    assert abs(values.mean() - expected) <= allowed, (
        f"{values.mean()} is not {expected} ± {allowed}"
    )
