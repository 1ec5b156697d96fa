"""Run a plan's searches side by side, and then train each winner and the slices through it."""

import math
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from tdsweep.common.errors import UserError
from tdsweep.common.sources import digest
from tdsweep.config.setting import Eval, Job, Search
from tdsweep.config.spaces import Space
from tdsweep.config.validation import Validator
from tdsweep.metrics import METRICS
from tdsweep.runner.preparing import with_copies
from tdsweep.runner.todo import survey
from tdsweep.runner.workloads import judge, workload
from tdsweep.search import racing
from tdsweep.search.loop import Round, Trainer
from tdsweep.store.entries import safe_name
from tdsweep.store.folder import SETTINGS, SLICES
from tdsweep.store.searches import SavedSearch, Trial

# Where its range is 1 long: steps from the winner, and places that are tried unless one is near.
STEPS, PLACES = (-0.2, -0.08, 0.08, 0.2), (0, 0.25, 0.5, 0.75, 1)
STEPS_PER_STATE, FEWEST_STEPS = 30, 1500  # of an episode while a search explores
# A slice's point gets no more than the first runs if they take so many times the winner's steps.
FIRST_RUNS, COSTLY = 3, 10
Maker = Callable[[int, Mapping[str, Any]], Job]  # of a variant with these values


class Tuner:
    def __init__(self, search: SavedSearch, make: Maker, examples: Sequence[Job]) -> None:
        self.search, self.make, self.examples = search, make, examples

    def job(self, variant: int, values: Mapping[str, Any]) -> Job | None:
        """None for a point that cannot run, which only loses."""
        example = self.examples[variant]
        with suppress(UserError):
            job = replace(self.make(variant, values), scorers=example.scorers, modes=example.modes)
            (job,) = with_copies([replace(job, metric=example.metric)])
            workload(job).check(job.setting)
            return job
        return None

    def next_round(self) -> list[Trial]:
        """Exploring cuts episodes short, or one stuck agent would cost more than all the rest."""
        trials = racing.next_round(self.search, (example := self.examples[0]).seed)
        if not trials or racing.phases(self.search)[len(self.search.rounds)].kind != "explore":
            return trials
        work, cutoff = workload(example), example.setting.env.values.get("max_steps", 0)
        enough = max(STEPS_PER_STATE * work.shape[0], FEWEST_STEPS)
        is_ample = (
            work.length_direction == -1 and not example.setting.steps and cutoff > 10 * enough
        )
        return [trial._replace(cutoff=enough if is_ample else None) for trial in trials]

    def trial_job(self, trial: Trial) -> Job | None:
        """It records no more than its metric needs."""
        if not (job := self.job(trial.variant, trial.values)):
            return None
        if trial.cutoff:
            env = job.setting.env
            env = replace(env, values={**env.values, "max_steps": trial.cutoff})
            job = replace(job, setting=job.setting.having(env=env))
        needs = getattr(METRICS.get(self.search.metric), "needs", "")
        lean = replace(job.record, runs=1, tables=1, points=1)
        lean = lean if job.scorers else replace(lean, fine_points=1)
        games = job.eval if needs.startswith("plays") or job.scorers else Eval(0, None)
        job = replace(job, seed=trial.seed, seeds=trial.runs, record=lean, eval=games, blend=[])
        return replace(job, label="trial", is_trial=True)


def tuners_of(
    spaces: Sequence[Space], validator: Validator, options: Search, saved: Mapping[str, SavedSearch]
) -> Iterator[Tuner]:
    """Each goes on from what the folder remembers of it."""
    for space in spaces:
        first = space.jobs[0]
        identities = [job.identity for job in space.jobs]
        given = (
            identities,
            space.links,
            space.spans,
            judge(first),
            options.method,
            first.config.get("scorers"),
        )
        name = f"{safe_name(first.setting.algo.name)}_{digest(repr(given).encode())}"
        configs = [job.config for job in space.jobs]
        new = SavedSearch(name, *judge(first), options.method, space.spans, space.keys, configs)
        new.links = space.links
        search = saved.get(name, new)
        if (more := options.runs - sum(search.budgets)) >= 20:
            search.budgets.append(more)
        yield Tuner(search, partial(space.job, validator), space.jobs)


def race(tuners: Sequence[Tuner], trainer: Trainer) -> None:
    while any(rounds := [tuner.next_round() for tuner in tuners]):
        going = [(tuner, trials) for tuner, trials in zip(tuners, rounds, strict=True) if trials]
        scored = score(going, trainer, _heading([tuner for tuner, _ in going]))
        for (tuner, _), trials in zip(going, scored, strict=True):
            tuner.search.rounds.append(trials)
            trainer.folder.write_search(tuner.search)
        trainer.forget_trials()


def score(
    rounds: Sequence[tuple[Tuner, Sequence[Trial]]], trainer: Trainer, doing: str
) -> list[list[Trial]]:
    jobs = [[tuner.trial_job(trial) for trial in trials] for tuner, trials in rounds]
    results = trainer.try_out(doing, [job for own in jobs for job in own if job])
    scored = []
    for (tuner, trials), own in zip(rounds, jobs, strict=True):
        found = (
            _scores(results.get(job.identity if job else ""), tuner.search.metric) for job in own
        )
        pairs = zip(trials, found, strict=True)
        scored.append(
            [trial._replace(scores=scores and scores[: trial.runs]) for trial, scores in pairs]
        )
    return scored


def _scores(arrays: Any, metric: str) -> list[float] | None:
    if arrays is None or arrays["diverged"].any() or not all(map(math.isfinite, arrays[metric])):
        return None
    return arrays[metric].tolist()


def _heading(tuners: Sequence[Tuner]) -> str:
    first = tuners[0].search
    heading = f"Round {len(first.rounds) + 1} of {len(racing.phases(first))}"
    envs = {tuner.examples[0].setting.env.name for tuner in tuners}
    tuners = [t for t in tuners if t.examples[0].question == tuners[0].examples[0].question]
    place = f" on {tuners[0].examples[0].setting.env.name}" * (len(envs) > 1)
    leaders = [
        f"{tuner.examples[0].setting.algo.name} {sum(scores) / len(scores):.4g}"
        for tuner in tuners
        if tuner.search.rounds and (scores := tuner.search.leader(len(tuner.search.rounds)).scores)
    ]
    more = ", ..." * (len(leaders) > 2)
    return heading + f", best so far{place}: {', '.join(leaders[:2])}{more}" * bool(leaders)


def winner_and_slices(tuner: Tuner) -> tuple[Job, list[Job]]:
    """Also notes them in the record. They run on the plan's own seeds, which chose nothing."""
    search = tuner.search
    variant, values, _, _, scores, _ = racing.standings(search)[0]
    if not scores or not (winner := tuner.job(variant, values)):
        name = tuner.examples[0].setting.algo.name
        raise UserError(
            f"algo={name}: the search's finalists all failed or diverged."
            f" To see why, run one: tdsweep {shlex.join(tuner.make(variant, values).overrides)}"
        )
    slices: dict[str, list[Job]] = {}
    for key in search.keys[variant]:
        span = search.spans[key]
        at = span.place(values[key])
        places = [
            *(at + step for step in STEPS),
            *(p for p in PLACES if abs(p - at) > 0.3 or p % 1 == 0),
        ]
        others = set(map(span.value, places)) - {values[key]}
        found = (tuner.job(variant, values | {key: value}) for value in sorted(others))
        slices[key] = [replace(job, label=f"{job.label},{key}", blend=[]) for job in found if job]
    ours = search.chosen(variant)
    for other, keys in enumerate(search.keys):  # and along each key whose values were listed
        unlike = [k for k, value in search.chosen(other).items() if ours.get(k, value) != value]
        if len(unlike) == 1 and (
            job := tuner.job(other, {k: values[k] for k in keys if k in values})
        ):
            slices.setdefault(unlike[0], []).append(replace(job, blend=[]))
    if search.winner not in (None, winner.identity):
        search.retired.append(str(search.winner))
    search.winner = winner.identity
    search.slices = {key: [job.identity for job in jobs] for key, jobs in slices.items()}
    return winner, [job for jobs in slices.values() for job in jobs]


def slicing(
    winners: Sequence[Job], slices: Sequence[Sequence[Job]], trainer: Trainer
) -> Iterator[Round]:
    """After the winners are trained."""
    first = [replace(job, seeds=min(job.seeds, FIRST_RUNS)) for own in slices for job in own]
    yield Round("Slicing through", SLICES, first)
    steps = {
        todo.job.identity: saved["steps"][:FIRST_RUNS].mean()
        for jobs, section in ((winners, SETTINGS), (first, SLICES))
        for todo, saved in survey(jobs, trainer.folder.path / section)
        if saved
    }
    cheap = [
        job
        for winner, own in zip(winners, slices, strict=True)
        for job in own
        if steps.get(job.identity, math.inf) <= COSTLY * steps.get(winner.identity, 0)
    ]
    yield Round("Slicing through", SLICES, cheap)
