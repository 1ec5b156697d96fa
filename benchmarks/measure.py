"""Ways to time one piece of work. Each returns a `Sample`."""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tdsweep
from tdsweep.config.arguments import read_command
from tdsweep.config.planning import make_plan
from tdsweep.config.request import read_request
from tdsweep.runner.preparing import prepared
from tdsweep.runner.todo import survey
from tdsweep.runner.workers import Runner

HERE = Path(__file__).resolve().parent
SCRATCH = tempfile.TemporaryDirectory()
# A small process starts the command, which would otherwise inherit this one's peak memory.
_STOPWATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(code, time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Sample(NamedTuple):
    seconds: float
    steps: float = 0
    mean: float = np.nan  # return per episode
    error: float = 0.0  # its standard error
    megabytes: float = 0

    @property
    def rate(self):
        return self.steps / self.seconds


def sample(seconds, steps, returns):
    error = np.std(returns, ddof=1) / len(returns) ** 0.5 if len(returns) > 1 else np.inf
    return Sample(seconds, steps, np.mean(returns), error)


def ours(line, n_jobs=1, metric=None):
    """The whole runner: batching, training, recording, evaluation and writing."""
    plan = cache(lambda: make_plan(read_request(read_command(line.split()))))

    def run():
        jobs = prepared(plan().jobs)
        with tempfile.TemporaryDirectory() as parent:
            began = time.perf_counter()
            todos = [todo for todo, _ in survey(jobs, Path(parent, "settings"))]
            results = [arrays for _, arrays in Runner(n_jobs).run(todos)]
            seconds = time.perf_counter() - began
        steps = sum(result["steps"].sum() for result in results)
        scores = [one.get(metric or "mean_return", one.get("mean_reward")) for one in results]
        return sample(seconds, steps, np.concatenate(scores))

    return run


def peer(function, *arguments):
    """A function that returns its steps and each run's mean return."""

    def run():
        began = time.perf_counter()
        steps, returns = function(*arguments)
        return sample(time.perf_counter() - began, steps, returns)

    return run


@cache
def _compiled(name):
    program = Path(SCRATCH.name, name)
    subprocess.run(
        [
            "cc",
            "-O3",
            f"-march={os.environ.get('NUMBA_CPU_NAME', 'native')}",
            HERE / f"{name}.c",
            "-o",
            program,
            "-lm",
        ],
        check=True,
    )
    return program


def yardstick(name, runs, error):
    def run():
        steps, seconds, mean = subprocess.check_output([_compiled(name), str(runs)]).split()
        return Sample(float(seconds), int(steps), float(mean), error)

    return run


def command(line, *, program=("-m", "tdsweep"), folder=None, cold=False, status=0):
    """A process from start to exit, with its peak memory."""

    def run():
        with tempfile.TemporaryDirectory() as empty:
            env = os.environ | ({"NUMBA_CACHE_DIR": empty} if cold else {})
            arguments = [sys.executable, "-c", _STOPWATCH, sys.executable, *program, *line.split()]
            output = subprocess.check_output(arguments, cwd=folder or empty, env=env)
        code, seconds, peak = map(float, output.split())
        if code != status:
            raise RuntimeError(f"{line} exited with {code}")
        return Sample(seconds, megabytes=peak / (1e6 if sys.platform == "darwin" else 1e3))

    return run


def interleaved(rounds, *measures):
    """The fastest sample of each. Taking turns exposes all of them to the same noise."""
    samples = [[measure() for measure in measures] for _ in range(rounds)]
    return [
        min(own, key=lambda s: s.seconds / (s.steps or 1)) for own in zip(*samples, strict=True)
    ]


def typed(line):
    """A whole command on one core, with its start and its report."""

    def run():
        with tempfile.TemporaryDirectory() as out:
            took = command(f"{line} n_jobs=1 confirm=false formats=[] out={out}", folder=".")()
            runs = tdsweep.load(out).runs
        return sample(took.seconds, runs["total_steps"].sum(), runs["mean_return"])

    return run
