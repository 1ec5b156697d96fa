"""What a worker does with a batch: train, play the greedy games, and score each run."""

import traceback
from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Real
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from tdsweep.agents.policies.policy import check_masks
from tdsweep.common.errors import UserError
from tdsweep.config.setting import Job, Scorer
from tdsweep.config.user_code import explain
from tdsweep.engine.calling import Watcher
from tdsweep.engine.games import Games
from tdsweep.engine.training import Trained, play, train
from tdsweep.metrics.metric import METRICS, Runs
from tdsweep.numerics import generators
from tdsweep.numerics.streams import stream_starts
from tdsweep.runner.chunks import Chunk, ChunkResult, kept_runs, kept_tables, own_curves
from tdsweep.runner.rehearsal import rehearse_here
from tdsweep.runner.staging import staged
from tdsweep.runner.workloads import Workload


class Batch(NamedTuple):
    work: Workload
    chunks: Sequence[Chunk]
    cost: float  # a guess at the steps of one run

    @property
    def runs(self) -> int:
        return sum(len(one.runs) for one in self.chunks)


class Stopped(BaseException):
    """Raised by a watcher, to abandon a batch."""


def compute(batch: Batch, watch: Watcher = lambda share: None) -> list[ChunkResult | str | None]:
    """For each chunk, its runs or its traceback. If time is up, its first runs or None."""
    try:
        _check_version(batch.chunks[0].job)
        return list(_compute(batch.work, batch.chunks, watch))
    except Exception as error:
        if len(batch.chunks) == 1:
            return [_told(error, batch.chunks[0].job)]
    # One setting's error must not take its neighbours with it.
    return [done for one in batch.chunks for done in compute(batch._replace(chunks=[one]), watch)]


def _check_version(job: Job) -> None:
    here = job.setting.having(**{group: replace(o) for group, o in job.setting.options.items()})
    if here.revisions != job.config["revisions"]:  # which was worked out by the sender
        raise RuntimeError("this worker has another version of tdsweep; install the same one")


def _told(error: Exception, job: Job) -> str:
    if isinstance(error, UserError):
        return str(error)
    return explain(error, job.codes) if job.codes else traceback.format_exc()


def _compute(
    work: Workload, chunks: Sequence[Chunk], watch: Watcher
) -> Iterator[ChunkResult | None]:
    trained, games = _train_and_play(work, chunks, watch)
    names = work.recorded_curves
    scores, q, sums = _scores(work, trained, games), trained.q, trained.curves
    if work.curves != names:
        sums = sums.take([names.index(name) for name in work.curves], axis=2)
    first = paths = 0
    for _, job, runs in chunks:
        own, done = slice(first, first + len(runs)), runs[: max(len(q) - first, 0)]
        kept, tables = (
            len(done[: max(count - runs.start, 0)])
            for count in (kept_runs(job), kept_tables(job, work))
        )
        arrays = {name: scores[name][own] for name in scores} | {"q": q[own][:tables].copy()}
        if games:
            arrays["games"] = games.returns[own][:kept].copy()
        if games and work.draws_paths:
            own_paths = games.paths[paths : paths + tables]
            arrays["paths"] = own_paths[:, : (own_paths >= 0).sum(axis=1).max(initial=0)]
        arrays |= own_curves(job, work, sums[own][:kept])
        arrays |= {one.name: _own_scores(one, work, q[own], sums[own]) for one in job.scorers}
        yield ChunkResult(done, arrays, sums[own]) if done else None
        first, paths = own.stop, paths + tables


def _train_and_play(
    work: Workload, chunks: Sequence[Chunk], watch: Watcher
) -> tuple[Trained, Games | None]:
    jobs, sizes = [one.job for one in chunks], [len(one.runs) for one in chunks]
    index = np.concatenate([np.arange(one.runs.start, one.runs.stop) for one in chunks])
    orders = [(job.seed, job.fresh, kept_tables(job, work)) for job in jobs]
    seed, fresh, tables = np.repeat(orders, sizes, 0).T
    streams = stream_starts(seed, index, fresh)
    rehearse_here(jobs[0])
    with staged(work, jobs[0]) as stage:
        runs = [stage.run(job.setting) for job in jobs]
        trained = train(runs, sizes, streams, work.recorder(), watch, stage.as_python)
        if jobs[0].setting.algo.code and work.is_masked:
            check_masks(trained.q)
        if not work.games:
            return trained, None
        traced = (index < tables)[: len(trained.q)] & work.draws_paths
        how = traced, trained.tasks, watch, stage.as_python, work.shape[0]
        return trained, play(stage.player(), trained.padded, streams, work.games, *how)


def _own_scores(scorer: Scorer, work: Workload, q: np.ndarray, sums: np.ndarray) -> np.ndarray:
    function, scores = getattr(scorer.code.module, scorer.name), []
    with scorer.code.running():
        for table, own in zip(q, sums, strict=True):
            curves = dict(zip(work.curves, own.T / np.diff(work.edges), strict=True))
            table = work.shown(table.copy())
            generators.seed(0)
            score = function(SimpleNamespace(q=table, edges=work.edges.copy(), **curves))
            if not isinstance(score, Real | np.bool_):
                raise ValueError(
                    f"{scorer.name} must return one number, not {type(score).__name__}"
                )
            scores.append(score)
    return np.array(scores, float)


class _Means(dict[str, np.ndarray]):
    """Curves by name, worked out only for a metric that asks."""

    def __init__(self, sums: np.ndarray, names: Sequence[str], widths: np.ndarray) -> None:
        self.sums, self.names, self.widths = sums, names, widths

    def __missing__(self, name: str) -> np.ndarray:
        return self.sums[..., self.names.index(name)] / self.widths


def _scores(work: Workload, trained: Trained, games: Games | None) -> dict[str, np.ndarray]:
    names, start = work.recorded_curves, work.exact.start if work.exact else None
    totals = dict(zip(names, trained.totals.T, strict=True))
    curves = _Means(trained.curves, names, np.diff(work.edges))
    runs = Runs(
        work.scope, work.budget.amount, trained.tallies, totals, curves, trained.q, games, start
    )
    with np.errstate(all="ignore"):  # diverged runs are marked, not warned of
        scores = {name: np.array(METRICS[name].formula(runs), float) for name in work.metrics}  # type: ignore[misc]
    for name in (name for name, values in scores.items() if values.shape != (len(runs.q),)):
        raise ValueError(f"the metric {name} must give one number for each run")
    finite = np.isfinite(runs.q).all(axis=(1, 2)) & np.isfinite(list(scores.values())).all(axis=0)
    logged = (span[:, k] for span in trained.logs for k in range(len(work.logs)))
    scores |= zip(work.log_metrics, logged, strict=True)
    return {**scores, "steps": runs.tallies["steps"].astype(np.int64), "diverged": ~finite}
