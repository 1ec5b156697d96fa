import time

from driving import plan, train
from hypothesis import given
from hypothesis import strategies as st

from tdsweep.sweep import batches, limits, runner
from tdsweep.sweep.jobs import jobs_of


def cut(line, workers):
    jobs = jobs_of(plan(line).settings)
    return jobs, list(batches.batches(jobs, batches.group(jobs, workers), workers))


@given(st.integers(1, 9), st.integers(1, 3000), st.integers(1, 8))
def test_every_run_is_in_one_batch_and_every_core_gets_work(settings, seeds, workers):
    jobs, cuts = cut(f"alpha=linspace(0.1,1,{settings}) {seeds=}", workers)
    runs = [(part.job, run) for batch in cuts for part in batch.parts for run in part.runs]
    assert runs == [(job, run) for job in range(len(jobs)) for run in range(seeds)]
    assert len(cuts) >= min(workers, len(runs))


def test_lanes_shrink_to_fit_memory(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_BYTES", 40 * 10**6)
    _, cuts = cut("env=cartpole env.bins=30 seeds=9", 1)  # 13 MB a table
    assert [sum(len(part.runs) for part in batch.parts) for batch in cuts] == [3, 3, 3]


def test_workers_wait_for_a_slow_disk_and_hoard_nothing(monkeypatch, tmp_path):
    computed, compute = [], runner.compute
    monkeypatch.setattr(runner, "compute", lambda *work: computed.append(1) or compute(*work))
    monkeypatch.setattr(batches, "MOST_RUNS", 1)
    jobs = jobs_of(plan("alpha=linspace(0.1,1,60) seeds=1 episodes=5").settings)
    for saved, _ in enumerate(runner.Runner(2).run(jobs, tmp_path)):
        time.sleep(0.01)
        assert len(computed) - saved <= 2 * runner.BATCHES_AHEAD
    assert len(computed) == len(list(tmp_path.iterdir())) == 60


def test_a_setting_takes_about_100_kb_as_estimated():
    (job,) = jobs_of(plan("seeds=100").settings)
    actual = sum(array.nbytes for array in train("seeds=100").values())
    assert 90_000 < actual < limits.saved_bytes(job) < 130_000
