import time

import pytest
from driving import plan, todos, train, train_all
from hypothesis import given
from hypothesis import strategies as st

from tdsweep.runner import batches, building, collector, limits
from tdsweep.runner import workers as runner
from tdsweep.runner.memory import memory_limit
from tdsweep.runner.preparing import prepared


def cut(line, workers):
    jobs = todos(prepared(plan(line).jobs))
    return jobs, list(batches.batches(jobs, batches.group(jobs, workers), workers))


@given(st.integers(1, 9), st.integers(1, 3000), st.integers(1, 8))
def test_every_run_is_in_one_batch_and_every_core_gets_work(settings, seeds, workers):
    jobs, cuts = cut(f"alpha=linspace(0.1,1,{settings}) {seeds=}", workers)
    runs = [(chunk.number, run) for batch in cuts for chunk in batch.chunks for run in chunk.runs]
    assert runs == [(job, run) for job in range(len(jobs)) for run in range(seeds)]
    assert len(cuts) >= min(workers, len(runs))


def test_lanes_shrink_to_fit_memory(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_BYTES", 40 * 10**6)
    _, cuts = cut("env=cartpole env.bins=30 seeds=9", 1)  # 13 MB a table
    assert [sum(len(chunk.runs) for chunk in batch.chunks) for batch in cuts] == [3, 3, 3]


def test_workers_wait_for_a_slow_disk_and_hoard_nothing(monkeypatch):
    unsaved, compute, write = [], runner.compute, collector.write_entry
    most = 0

    def write_slowly(*entry):
        nonlocal most
        time.sleep(0.01)  # lets the workers run ahead; no amount of delay may break the bound
        most = max(most, len(unsaved))
        write(*entry)
        unsaved.pop()

    monkeypatch.setattr(runner, "compute", lambda *work: unsaved.append(1) or compute(*work))
    monkeypatch.setattr(collector, "write_entry", write_slowly)
    monkeypatch.setattr(batches, "MOST_RUNS", 1)
    jobs = prepared(plan("alpha=linspace(0.1,1,60) seeds=1 episodes=5").jobs)
    assert len(list(runner.Runner(2).run(todos(jobs)))) == 60
    assert not unsaved and 0 < most <= 2 * runner.BATCHES_AHEAD


def test_a_setting_takes_about_120_kb_as_estimated():
    (job,) = prepared(plan("seeds=100").jobs)
    actual = sum(array.nbytes for array in train("seeds=100").values())
    assert 110_000 < actual < limits.saved_bytes(job) < 150_000


@pytest.mark.parametrize(
    ("groups", "files", "slurm", "expected"),
    [
        ("0::/a/b", {"a/memory.max": "7000", "a/b/memory.max": "max"}, {}, 7000),
        ("4:cpu:/x\n3:memory:/job", {"memory/job/memory.limit_in_bytes": "9000"}, {}, 9000),
        ("0::/", {}, {"MEM_PER_CPU": "3", "CPUS_ON_NODE": "2"}, 6 * 2**20),
        ("0::/", {"memory.max": "max"}, {"MEM_PER_NODE": "5"}, 5 * 2**20),
    ],
)
def test_the_memory_limit_is_the_containers_or_the_jobs(
    groups, files, slurm, expected, tmp_path, monkeypatch
):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    for name, value in slurm.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert memory_limit(tmp_path) == expected


def test_each_of_many_small_tasks_is_built_once_for_training(monkeypatch):
    slips, build = [], building.build_task
    monkeypatch.setattr(
        building, "build_task", lambda env: slips.append(env.values["slip"]) or build(env)
    )
    train_all("env.slip=linspace(0,0.2,40) seeds=1 episodes=1 env.max_steps=5")
    assert len(slips) == len(set(slips)) == 40
