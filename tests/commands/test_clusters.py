"""Other engines give the same bits as a local run."""

import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
from driving import COMMAND, assert_identical, held_after, plan, saved, shell

import tdsweep
from tdsweep.config.arguments import read_command
from tdsweep.config.request import read_request
from tdsweep.runner import launchers
from tdsweep.runner.preparing import prepared
from tdsweep.runner.progress import Progress
from tdsweep.runner.workers import Runner
from tdsweep.store.folder import CONFIRMATIONS, Folder

GRID = ["algo=sarsa,qlearning", "alpha=0.1,0.5", "seeds=5", "episodes=1e2", "formats=[]"]


@pytest.mark.parametrize(
    "engine",
    [
        "hydra/launcher=joblib hydra.launcher.n_jobs=2",
        "hydra/launcher=submitit_local shards=2",
        "hydra/sweeper=basic",
        "hydra/sweeper=basic hydra/launcher=joblib",
        "backend=dask",
    ],
)
def test_engine(engine):
    done = shell("-m", *GRID, *engine.split(), "out=there")
    assert done.returncode == 0, done.stderr
    tdsweep.run(*GRID, "out=here")
    assert_identical(saved("there"), saved("here"))
    assert_identical(saved("there", CONFIRMATIONS), saved("here", CONFIRMATIONS))
    assert len(tdsweep.load("there").table) == 4
    if "submitit" in engine:
        assert len(list(Path("there/jobs/settings").glob("[0-9]*"))) == 2  # many settings to a job


def test_dask_survives_losing_a_worker():
    Path("conf/algo").mkdir(parents=True)
    Path("conf/algo/mine.yaml").write_text("rule: mine.py")
    Path("conf/algo/mine.py").write_text("def target(q, pi, a):\n    return max(q)")
    line = ["algo=mine", "alpha=linspace(0.1,0.6,24)", "seeds=32", "episodes=20000", "formats=[]"]
    with ExitStack() as stack:

        def start(*arguments, **options):
            process = stack.enter_context(subprocess.Popen(arguments, **options))
            stack.callback(process.kill)
            return process

        dask, local = [sys.executable, "-m", "dask"], ["--host", "127.0.0.1", "--no-dashboard"]
        local += ["--dashboard-address", "127.0.0.1:0"]
        file = Path("scheduler.json")
        scheduler = start(*dask, "scheduler", *local, "--port", "0", "--scheduler-file", file)
        while not file.exists() or not file.read_text().endswith("}"):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        Path("elsewhere").mkdir()  # where the rule's file is not to be found
        workers = [
            start(
                *dask, "worker", address, *local, "--nthreads", "1", "--no-nanny", cwd="elsewhere"
            )
            for _ in range(2)
        ]
        from distributed import Client

        with Client(address, timeout=600) as client:
            client.wait_for_workers(2)
        # Only so many batches are sent ahead of the saving, so work is left when the worker dies.
        sweep = held_after(1, *line, "backend=dask", f"backend.address={address}", "out=there")
        stack.callback(sweep.kill)
        workers[0].kill()
        workers[0].wait()
        errors = sweep.communicate()[1]
        assert sweep.returncode == 0, errors
    tdsweep.run(*line, "out=here")
    assert_identical(saved("there"), saved("here"))


ENDLESS = ["alpha=0.1,0.2", "seeds=1e6", "episodes=1e4", "record.points=1", "record.fine_points=1"]
LOCAL = ["hydra/launcher=submitit_local", "shards=2", "n_jobs=1", "out=there"]


def running_jobs(sweep):
    """Waits until both are training."""
    while len({folder.name for folder in Path("there").glob("checkpoints/*")}) < 2:
        assert sweep.poll() is None
        time.sleep(0.1)
    return psutil.Process(sweep.pid).children(recursive=True)


def test_ctrl_c_cancels_the_jobs():
    with subprocess.Popen([*COMMAND, *ENDLESS, *LOCAL]) as sweep:
        jobs = running_jobs(sweep)
        sweep.send_signal(signal.SIGINT)
    assert sweep.returncode == 130
    for job in jobs:
        with suppress(psutil.NoSuchProcess):
            while job.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
    assert not Folder(Path("there")).entries()


def test_a_jobs_timeout_is_no_failure_of_its_setting(monkeypatch, request):
    def time_out(*details):
        raise RuntimeError("timed out")  # as submitit does, in the main thread

    def progress(*details):
        monkeypatch.setattr(Progress, "update", update)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR2)

    update, earlier = Progress.update, signal.signal(signal.SIGUSR2, time_out)
    request.addfinalizer(lambda: signal.signal(signal.SIGUSR2, earlier))
    monkeypatch.setattr(Progress, "update", progress)
    with pytest.raises(RuntimeError, match="timed out"):
        launchers._train(prepared(plan(ENDLESS).jobs), Path("settings"), Runner(1), Path())
    assert not Folder(Path()).entries()


def test_fail_fast_cancels_the_other_jobs():
    Path("conf/algo").mkdir(parents=True)
    Path("conf/algo/mine.yaml").write_text("rule: mine.py\nk: 0")
    Path("mine.py").write_text("def target(q, pi, a, k):\n    assert k\n    return max(q)")
    done = shell("algo=mine", "algo.k=0,1", *ENDLESS[1:], *LOCAL, "fail_fast=true")
    assert done.returncode == 1 and "fail_fast=true stopped" in done.stderr


def test_slurm_is_told_to_cancel_this_commands_jobs_alone(monkeypatch):
    def submit(job):
        (folder := Path("jobs/settings/.submitit", job)).mkdir(parents=True)
        (folder / f"{job}_submitted.pkl").touch()

    calls = []
    monkeypatch.setattr(subprocess, "run", lambda command, **options: calls.append(command))
    request = read_request(read_command(["hydra/launcher=submitit_slurm"]))
    submit("7_0")
    with pytest.raises(KeyboardInterrupt), launchers._post(request, Path("jobs")):
        submit("8_0")
        submit("8_1")
        raise KeyboardInterrupt
    assert calls == [["scancel", "8_0", "8_1"]]
