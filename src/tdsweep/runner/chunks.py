"""Consecutive runs of a setting, and how their results are joined into the arrays of result.npz."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdsweep.config.setting import Job
from tdsweep.metrics.metric import own_metrics
from tdsweep.numerics.compiling import call
from tdsweep.runner.workloads import Workload
from tdsweep.store.entries import Arrays

AUTO_TABLES, AUTO_TABLE_BYTES = 5, 2_000_000
KEPT = ("q", "games", "paths")  # beside the curves, the arrays that only the first runs have


class Chunk(NamedTuple):
    number: int  # of the job
    job: Job
    runs: range


class ChunkResult(NamedTuple):
    """It has either `sums` or, once it is folded into the runs before it, `moments`."""

    runs: range
    arrays: Arrays  # each [run, ...], for as many of its first runs as keep it
    sums: np.ndarray | None = None  # [run, fine point, curve]
    moments: np.ndarray | None = None  # [2, fine point, curve]: of the sums of all runs so far


def kept_runs(job: Job) -> int:
    """How many of its first runs keep their own curves and games."""
    return job.seeds if job.record.runs == "all" else min(job.record.runs, job.seeds)


def auto_tables(work: Workload) -> int:
    return min(max(AUTO_TABLE_BYTES // (8 * work.shape[0] * work.shape[1]), 1), AUTO_TABLES)


def kept_tables(job: Job, work: Workload) -> int:
    tables = "all" if job.blend else job.record.tables
    if tables == "all":
        return job.seeds
    return min(auto_tables(work) if tables == "auto" else tables, job.seeds)


def coarse_step(job: Job, fine_points: int) -> int:
    """How many fine points make one point of a single run's curve."""
    points = job.record.points
    return 1 if points == "all" else -(-fine_points // points)


def coarse_edges(job: Job, fine: np.ndarray) -> np.ndarray:
    return np.append(fine[: -1 : coarse_step(job, len(fine) - 1)], fine[-1])


def own_curves(job: Job, work: Workload, sums: np.ndarray) -> Arrays:
    """The curves of single runs, in their coarser points."""
    edges = coarse_edges(job, work.edges)
    merged = np.zeros((len(sums), len(edges) - 1, sums.shape[2]))
    call(_add_points, sums, coarse_step(job, sums.shape[1]), merged)
    with np.errstate(all="ignore"):
        means = (merged / (edges[1:] - edges[:-1])[:, None]).astype(np.float32)
    return {name: means[..., c] for c, name in enumerate(work.curves)}


def _add_points(curves: np.ndarray, step: int, merged: np.ndarray) -> None:
    for run in range(len(curves)):
        for point in range(merged.shape[1]):
            for c in range(merged.shape[2]):
                total = 0.0
                for k in range(point * step, min((point + 1) * step, curves.shape[1])):
                    total += curves[run, np.uint64(k), c]
                merged[run, point, c] = total


def fold(sums: np.ndarray, before: int, moments: np.ndarray) -> None:
    call(_fold, sums.reshape(len(sums), -1), before, *moments.reshape(2, -1))


def _fold(curves: np.ndarray, before: int, mean: np.ndarray, squares: np.ndarray) -> None:
    """Welford's update, a run at a time, so that how the runs were batched changes no digit."""
    for run in range(len(curves)):
        share = 1.0 / (before + run + 1)
        for k in range(len(mean)):
            gap = curves[run, k] - mean[k]
            mean[k] += gap * share
            squares[k] += gap * (curves[run, k] - mean[k])


def joined(results: Sequence[Arrays]) -> Arrays:
    """A metric that an earlier version did not work out is left out for all runs."""
    if len(results) == 1:
        return dict(results[0])
    arrays = {}
    for name in (name for name in results[-1] if all(name in result for result in results)):
        parts = [result[name] for result in results]
        if name == "paths":
            width = max(part.shape[1] for part in parts)
            parts = [
                np.pad(p, ((0, 0), (0, width - p.shape[1])), constant_values=-1) for p in parts
            ]
        arrays[name] = np.concatenate(parts)
    return arrays


def saved_result(saved: Arrays, work: Workload, first: int) -> ChunkResult:
    """The runs of a result.npz, from `first` on."""
    runs, names = (
        len(saved["steps"]),
        (*work.metrics, *own_metrics(saved), "steps", "diverged", *work.curves, *KEPT),
    )
    if (moments := saved.get("moments")) is None:  # format 1 kept only what follows from them
        mean, std = (
            np.stack([saved[f"{name}_{kind}"] * np.diff(work.edges) for name in work.curves], 1)
            for kind in ("mean", "std")
        )
        moments = np.array([mean, std**2 * (runs - 1)])
    arrays = {name: saved[name][first:] for name in names if name in saved}
    return ChunkResult(range(first, runs), arrays, None, moments)
