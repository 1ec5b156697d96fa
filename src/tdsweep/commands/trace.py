"""`tdsweep trace`: one run step by step or, for two settings, the first step at which they part."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from tdsweep.agents.agent import OF_THE_SETTING, Step
from tdsweep.common.errors import UserError
from tdsweep.common.fields import Range
from tdsweep.common.phrases import count
from tdsweep.common.validation import checked
from tdsweep.config.arguments import read_command
from tdsweep.config.planning import make_plan
from tdsweep.config.request import read_request
from tdsweep.config.setting import Job
from tdsweep.runner.preparing import with_copies
from tdsweep.runner.stepping import Enough, Stepper, step_through

SHOWN_STEPS, COMPARED_STEPS, MOST_CHANGES = 30, 50_000, 12
_PLAIN = int | float | np.number | np.bool_ | tuple
Changes = dict[str, tuple[Any, Any]]  # by what changed, its value before and after


class TracedStep(NamedTuple):
    heading: str
    step: Step
    changes: Changes

    def show(self, indent: str = "") -> None:
        lines = [
            f"{name}: {_text(old)} → {_text(new)}" for name, (old, new) in self.changes.items()
        ]
        if len(lines) > MOST_CHANGES:
            lines[MOST_CHANGES:] = [f"and {len(lines) - MOST_CHANGES:,} more"]
        print(indent + self.heading, *(f"{indent}    {line}" for line in lines), sep="\n")


def trace(arguments: Sequence[str]) -> None:
    command = read_command(arguments)
    run = command.overrides.pop("run", None)
    index = checked("run", run.text if run else 0, Annotated[int, Range(0, 10**9)])
    has_budget = bool(command.overrides.keys() & {"episodes", "steps"})
    jobs = with_copies(make_plan(read_request(command)).jobs)
    if len(jobs) > 2:
        raise UserError(f"that is {len(jobs):,} settings. Trace one, or two to compare them.")
    if len(jobs) == 2:
        _compare(jobs[0], jobs[1], index, None if has_budget else COMPARED_STEPS)
    elif _follow(jobs[0], index, None if has_budget else SHOWN_STEPS, TracedStep.show)[1]:
        print(f"That was the first {SHOWN_STEPS} steps. For more, give steps=N or episodes=N.")


def _follow(
    job: Job, index: int, most: int | None, hear: Callable[[TracedStep], None]
) -> tuple[int, bool]:
    """How many steps it took, and whether it stopped before its budget was used."""
    steps, episode, before = 0, 1, dict[str, Any]()

    def tell(run: Stepper, step: Step | None) -> None:
        nonlocal steps, episode, before
        now = {
            name: value.copy() if isinstance(value, np.ndarray | dict | list) else value
            for name, value in vars(run.agent).items()
            if name[0] != "_" and name not in OF_THE_SETTING
        }
        changes, before = dict(_changes(before, now)), now
        if step:
            steps += 1
            ending = " terminated" * step.terminated + " cut off" * bool(step.truncated)
            a_next = f" A′={step.next_action}" * (step.next_action >= 0 and not step.terminated)
            heading = (
                f"Step {steps}, episode {episode}: S={step.state} A={step.action}"
                f" R={step.reward:g} S′={step.next_state}{a_next}{ending}"
            )
            episode += bool(ending)
            hear(TracedStep(heading, step, changes))
            if steps == most:
                raise Enough

    step_through(job, index, tell)
    return steps, steps == most


def _changes(
    before: dict[Any, Any], now: dict[Any, Any], form: str = "{}"
) -> Iterator[tuple[str, tuple]]:
    for key, new in now.items():
        name, old = form.format(key), before.get(key)
        if isinstance(new, np.ndarray) and isinstance(old, np.ndarray) and old.shape == new.shape:
            differs = (old != new) & ((old == old) | (new == new))
            for at in map(tuple, np.argwhere(differs).tolist()):
                yield f"{name}[{', '.join(map(str, at))}]", (old[at], new[at])
        elif isinstance(new, dict) and form == "{}":
            yield from _changes(old or {}, new, name + "[{}]")
        elif isinstance(new, list) and old is not None and len(old) != len(new):
            yield f"len({name})", (len(old), len(new))
        elif isinstance(new, _PLAIN) and _text(old) != _text(new):
            yield name, (old, new)


def _text(value: Any) -> str:
    return (
        f"{value:.10g}"
        if isinstance(value, float | np.floating)
        else "unset"
        if value is None
        else str(value)
    )


def _compare(first: Job, second: Job, index: int, most: int | None) -> None:
    theirs: list[TracedStep] = []
    _follow(first, index, most, theirs.append)
    waiting, parted = iter(theirs), False

    def table(traced: TracedStep) -> Changes:
        return {name: pair for name, pair in traced.changes.items() if name.startswith("q[")}

    def hear(ours: TracedStep) -> None:
        nonlocal parted
        if (other := next(waiting, None)) is None:
            raise Enough
        a, b = table(other), table(ours)
        after = [(a[n][1] if n in a else b[n][0], b[n][1] if n in b else a[n][0]) for n in a | b]
        if other.step[:4] != ours.step[:4]:
            why = "Their tables q agree so far, but the step is another."
            if other.step.state == ours.step.state and other.step.action != ours.step.action:
                why = (
                    "Their tables q agree so far, but they take different actions. They may explore"
                    " differently, or only one may choose before it updates."
                )
        elif not all(np.isclose(x, y, 1e-9, 1e-12, equal_nan=True) for x, y in after):
            why = "They take the same step, and update q differently."
        else:
            return
        print(f"They part at {other.heading.partition(':')[0].lower()}. {why}")
        for job, traced in ((first, other), (second, ours)):
            print(job.label)
            traced.show("  ")
        parted = True
        raise Enough

    steps, _ = _follow(second, index, most, hear)
    if not parted:
        both = f"{first.label} and {second.label}"
        print(
            f"{both} take the same steps and keep the same q"
            f" for {count(min(steps, len(theirs)), 'step')} of run {index}."
        )
