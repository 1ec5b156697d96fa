"""Gather the results of a job's chunks, in order, into the arrays of result.npz."""

from typing import Any

import numpy as np

from tdsweep.common.errors import UserError
from tdsweep.metrics.metric import OWN
from tdsweep.runner import references
from tdsweep.runner.chunks import ChunkResult, coarse_edges, fold, joined, saved_result
from tdsweep.runner.todo import Todo, saved_arrays
from tdsweep.runner.workloads import Workload
from tdsweep.store.checkpoints import clear_checkpoints, write_checkpoint
from tdsweep.store.entries import Arrays, read_arrays, write_entry

MOST_EXACT = 20_000  # pairs, up to which a setting keeps the exact values
_MAY_DIFFER = {"truncated_steps", "mean_greedy_return"}  # from format 1, and with eval.every


class Collector:
    def __init__(self, todo: Todo, work: Workload) -> None:
        self.todo, self.work, self.runs = todo, work, 0
        self.moments = np.zeros((2, len(work.edges) - 1, len(work.curves)))
        self.early: dict[int, ChunkResult] = {}  # by first run
        self.folded: list[ChunkResult] = []
        self.has_checkpoints = False
        self.saved = saved_arrays(todo.basis, todo.job) if todo.basis else {}
        results = []
        for runs, file in todo.checkpoints.items():
            arrays = read_arrays(file)
            results.append(
                ChunkResult(runs, arrays, arrays.pop("sums", None), arrays.pop("moments", None))
            )
        elsewhere = (*todo.gaps, *todo.checkpoints)
        if self.saved and not any(len(self.saved["steps"]) - 1 in runs for runs in elsewhere):
            results.append(saved_result(self.saved, work, todo.replays))
        for result in results:
            self.add(result)
        self.on_disk, self.early_on_disk = len(self.folded), set(self.early)

    @property
    def is_whole(self) -> bool:
        return self.runs == self.todo.job.seeds

    def add(self, result: ChunkResult) -> None:
        self.early[result.runs.start] = result
        while self.runs in self.early:
            runs, arrays, sums, moments = self.early.pop(self.runs)
            if sums is not None:
                fold(sums, self.runs, self.moments)
            self.moments = self.moments if moments is None else moments
            self.folded.append(ChunkResult(runs, arrays))
            self.runs = runs.stop

    def checkpoint(self) -> None:
        """Only what has come in since the last one is written."""
        folder, new = self.todo.checkpoint_folder, self.folded[self.on_disk :]
        if new:
            arrays = joined([result.arrays for result in new]) | {"moments": self.moments}
            write_checkpoint(folder, range(new[0].runs.start, self.runs), arrays)
        for runs, arrays, sums, _ in self.early.values():
            if runs.start not in self.early_on_disk and sums is not None:
                write_checkpoint(folder, runs, arrays | {"sums": sums})
        self.on_disk, self.early_on_disk = len(self.folded), set(self.early)
        self.has_checkpoints = True

    def save(self) -> Arrays | str:
        """Gives the arrays, or why they were not saved."""
        outcome: Arrays | str
        try:
            outcome = self._arrays()
        except UserError as error:
            outcome = str(error)
        write_entry(self.todo.path, self.todo.job.config, outcome)
        own = [self.todo.checkpoint_folder] if self.has_checkpoints else []
        for folder in [*self.todo.leftovers, *own]:
            clear_checkpoints(folder)
        return outcome

    def _arrays(self) -> Arrays:
        arrays, work = joined([result.arrays for result in self.folded]), self.work
        self._check_replays(arrays)
        arrays["q"] = work.shown(arrays["q"])
        exact = {} if self.todo.job.is_trial else self._references(int(arrays["steps"].sum()))
        if work.length_direction is not None:
            exact["length_direction"] = work.length_direction
        exact_arrays = {name: np.array(value) for name, value in exact.items()}
        own = work.log_metrics | {one.name: ("higher", "") for one in self.todo.job.scorers}
        if own:
            arrays[OWN] = np.array([(name, *facts) for name, facts in own.items()])
        return arrays | self._mean_curves() | exact_arrays | work.task.saved_arrays()

    def _check_replays(self, arrays: Arrays) -> None:
        """Up to rounding, since a score is summed over the points of its curve."""
        count, compared = self.todo.replays, {"steps", *self.work.metrics} - _MAY_DIFFER
        for name in sorted(compared & self.saved.keys()) if count else ():
            same = np.isclose(arrays[name][:count], self.saved[name][:count], 1e-9, 1e-12, True)
            if not same.all():
                raise UserError(
                    f"run {same.argmin()} was played again to record more, and its {name} came out"
                    " differently. The saved runs are kept as they were. To train anew, use"
                    " another out="
                )

    def _mean_curves(self) -> Arrays:
        fine, (mean, squares) = self.work.edges, self.moments
        arrays = {"edges": coarse_edges(self.todo.job, fine), "fine_edges": fine}
        with np.errstate(all="ignore"):
            both = np.array([mean, np.sqrt(squares / max(self.runs - 1, 1))])
            both = (both / (fine[1:] - fine[:-1])[:, None]).astype(np.float32)
        for c, name in enumerate(self.work.curves):
            arrays[f"{name}_mean"], arrays[f"{name}_std"] = both[..., c]
        if self.todo.replays < len(self.saved.get("steps", ())) and (
            "rounded" in self.saved or "moments" not in self.saved
        ):
            arrays["rounded"] = np.array(True)  # it goes on from the single precision of format 1
        return arrays | {"moments": self.moments}

    def _references(self, steps: int) -> dict[str, Any]:
        job, work, values = self.todo.job, self.work, dict[str, Any]()
        setting, effort = job.setting, references.affordable(steps)
        if (model := work.scored or work.exact) is None:
            return {}
        gamma = None if work.task.continuing and "gamma" in setting.unused else setting.gamma
        is_small = model.chance[..., 0].size <= MOST_EXACT
        if is_small and (best := references.best_values(model, gamma, effort)):
            values["exact_q"] = references.table_of(model, best)
        if job.record.start_value and (best := references.optimal(model, setting.gamma, None)):
            values["exact_start_value"] = best.start
        if work.predicts:
            return values
        exploring = setting.policy.kind, setting.epsilon_schedule.kind, "policy" in setting.unused
        epsilon = setting.epsilon if exploring == ("epsilon_greedy", "constant", False) else None
        if not work.task.continuing:
            horizon = work.task.max_steps
            return values | references.reference_returns(
                model, horizon, epsilon, setting.gamma, steps
            )
        if epsilon and (best := references.best_values(model, None, 20 * effort, epsilon)):
            values["best_epsilon_greedy"] = best.start
        return values
