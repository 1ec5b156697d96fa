"""Before a sweep: try the user's code as Python, and find the fastest way in which it can run."""

import inspect
import math
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from tdsweep.agents.agent import Step
from tdsweep.agents.policies.policy import check_masks
from tdsweep.common.errors import UserError
from tdsweep.config.classes import as_file
from tdsweep.config.setting import Job, Option
from tdsweep.config.user_code import quietly, quoted
from tdsweep.engine import layout
from tdsweep.engine.copies import STRIDED
from tdsweep.engine.training import FEWEST_RUNS, train
from tdsweep.numerics import compiling, reach
from tdsweep.numerics.pipelines import AMBIGUOUS
from tdsweep.numerics.streams import stream_starts
from tdsweep.runner.batch_keys import Mode
from tdsweep.runner.staging import staged
from tdsweep.runner.stepping import Enough, Stepper, step_through
from tdsweep.runner.workloads import workload

MOST_STEPS, MOST_SECONDS, MOST_TRIES = 200, 0.1, 20
_CURES = {
    r"random": "Draw from self.rng.",
    r"\bNone\b": "Start an attribute as a number, such as -1, and not as None.",
    r"^(?!for).*\bfor\b.*\bin\b.*[)}]": "Write it as a loop.",
}
_GROWING = "In place of a growing list, fill an array that setup() makes."
_USUAL_CURE = "Keep its state in numbers and in NumPy arrays that setup() makes, and use loops."
_rehearsed: set[type] = set()


def rehearse(job: Job) -> list[str]:
    """Play its first steps, which show what becomes of the components' attributes. Gives them."""
    before: dict[Any, dict[str, Any]] = {}
    steps, end = list[str](), time.monotonic() + MOST_SECONDS

    def tell(run: Stepper, step: Step | None) -> None:
        agent = run.agent
        for component in (
            agent,
            run.task,
            agent._policy,
            agent._alpha_schedule,
            run.epsilon_schedule,
        ):
            if reach.is_users(type(component)):
                if step is None:
                    before[id(component)] = _attributes(component)
                layout.learn_from(component, before[id(component)])
        if step:
            check_masks(agent.q[step.state] * agent._masked)
            np.array([*agent.logged(), *run.task.logged()], float)
            steps.append(repr((step, agent.q[step.state].tolist())))
        if len(steps) >= MOST_STEPS or (step and time.monotonic() > end):
            raise Enough

    with quietly():
        step_through(job, 0, tell)
    _rehearsed.update(option.cls for option in _own(job))
    return steps


def _check_repeats(job: Job, steps: list[str]) -> None:
    """A Gymnasium environment may have chance that no seed reaches."""
    if workload(job).model or workload(job).task.compiles or as_file(job.setting.env.kind):
        pairs = enumerate(zip(steps, rehearse(job), strict=False), 1)
        if at := next((at for at, (first, again) in pairs if first != again), 0):
            files = " or ".join(code.name for code in job.codes)
            raise UserError(
                f"{files}: the same run, played twice, differs at step {at}, so runs would depend"
                " on one another. Keep all that changes in attributes that setup() makes, and draw"
                " from self.rng."
            )


def _attributes(component: object) -> dict[str, Any]:
    return dict(inspect.getmembers_static(component))


def rehearse_here(job: Job) -> None:
    """In a worker process, which has classes of its own."""
    if any(option.cls not in _rehearsed for option in _own(job)):
        try:
            rehearse(job)
        except UserError:  # training will meet it too
            _rehearsed.update(option.cls for option in _own(job))


def _own(job: Job) -> list[Option]:
    """The user's components whose methods the loop calls."""
    options = (option for option in job.setting.options.values() if option.code)
    return [option for option in options if option.group != "env" or not workload(job).model]


def fastest_modes(jobs: Sequence[Job], say: Callable[[str], None]) -> dict[str, int]:
    """For jobs of one workload. If none of them can begin, that is refused."""
    if not (own := _own(jobs[0])):
        return {}
    job, modes = _one_that_begins(jobs), dict[str, int]()

    def fall_back(option: Option, file: str, line: int | None, cure: str) -> None:
        place = quoted(file, line) if line else file
        cost = "some 30" if option.group in ("algo", "env") else "some 2,000"
        assert option.code
        say(
            f"{option.code.shown(place)} cannot be compiled, so {option.name} runs as plain Python,"
            f" {cost} times more slowly. {cure}"
        )
        modes[option.group] = Mode.PYTHON

    for option in own:
        if not getattr(option.cls, "compiles", True):
            modes[option.group] = Mode.PYTHON
        for function, line, cure in list(_obstacles(option, job))[: option.group not in modes]:
            fall_back(option, function.__code__.co_filename, line, cure)
    while (left := [o for o in own if modes.get(o.group) != Mode.PYTHON]) and not compiling.IS_OFF:
        if not (message := _compile(replace(job, modes=tuple(modes.items())), jobs)):
            break
        option, file, line = _culprit(message, left)
        if option.group in ("algo", "policy") and "Row(" in message and option.group not in modes:
            modes[option.group] = Mode.WITH_ARRAYS
        else:
            fall_back(option, file, line, _cure_for(quoted(file, line).partition("`")[2], message))
    return modes


def _cure_for(source: str, message: str) -> str:
    """From the user's line, or else from Numba's complaint."""
    if AMBIGUOUS in message:
        return "Put int() round a comparison that is added, and write not in place of ~."
    if message.endswith(STRIDED):
        return f"{message} in another array. Index that array itself, or make a copy()."
    if cure := next((c for pattern, c in _CURES.items() if re.search(pattern, source)), None):
        return cure
    if call := re.search(r">>> _?(\w+\(.*\))", message):
        kinds = re.sub(r"member\((\w+), (\d), \w+\)", r"array(\1, \2d, C)", call[1])
        return re.sub(r"_[0-9a-f]{16}", "", f"Numba has no {kinds}.")
    return _USUAL_CURE


def _one_that_begins(jobs: Sequence[Job]) -> Job:
    errors = []
    for job in jobs[:: math.ceil(len(jobs) / MOST_TRIES)]:
        try:
            steps = rehearse(job)
        except UserError as error:
            errors.append(error)
        else:
            _check_repeats(job, steps)
            return job
    raise errors[0]


def _functions(option: Option) -> list[FunctionType]:
    """Of the user's, those that the loop may call."""
    methods = list(layout.methods_of(option.cls).values())
    helpers = (one for one in reach.named_by(option.cls.setup).values() if inspect.isclass(one))
    methods += [method for helper in helpers for method in layout.methods_of(helper).values()]
    found = reach.reached(methods)
    return [
        f for f in found if reach.is_users(f) and f.__name__ not in (*layout.PREPARING, "__init__")
    ]


def _obstacles(option: Option, job: Job) -> Iterator[tuple[FunctionType, int | None, str]]:
    """What Numba would compile, but with another meaning."""
    for function in _functions(option):
        names, rebound = reach.names_in(function), reach.rebound_by(function)
        for name, value in reach.named_by(function).items():
            if not reach.loads(function, name):  # it is only an attribute of that name
                continue
            owner = getattr(value, "__self__", None)
            is_global = isinstance(owner, random.Random | np.random.RandomState)
            if (
                is_global
                or value is random
                or value is np.random
                or (value is np and reach.follows(function, name, "random"))
            ):
                yield (
                    function,
                    reach.line_naming(function, name if value is not np else "random"),
                    _CURES["random"],
                )
            if isinstance(value, np.ndarray) and (own := _attribute_on(value, option, job)):
                yield function, reach.line_naming(function, name), f"Write self.{own} for {name}."
            if type(value) is dict:
                yield (
                    function,
                    reach.line_naming(function, name),
                    f"In place of the dict {name}, use an array that setup() makes.",
                )
        if any(reach.follows(function, "self", name, "append") for name in names):
            yield function, reach.line_naming(function, "append"), _GROWING
        if "print" in names and (line := reach.line_formatting(function)):
            yield function, line, 'Give print the values themselves, as in print("delta", delta).'
        if "flat" in names and not reach.follows(function, "self", "flat"):
            yield function, reach.line_naming(function, "flat"), "Use ravel() in place of flat."
        if option.group == "algo" and "q" in rebound:
            yield function, rebound["q"], "Write self.q[:] = ..."
        if option.group == "env" and job.eval.every:
            arrays = layout.Flat(workload(job).task).arrays
            for name in rebound.keys() & arrays.keys():
                yield (
                    function,
                    rebound[name],
                    (f"With eval.every, make it in setup(), and write self.{name}[:] = ..."),
                )


def _attribute_on(array: np.ndarray, option: Option, job: Job) -> str | None:
    """Compiled, a global array is a constant, which would not follow such an attribute."""
    work = workload(job)
    owner = work.agent(job.setting) if option.group == "algo" else work.task
    arrays = layout.Flat(owner).arrays.items()
    return next(
        (p for p, (_, a) in arrays if a.flags.writeable and np.may_share_memory(a, array)), None
    )


def _compile(job: Job, jobs: Sequence[Job]) -> str | None:
    """Numba's complaint, if any. The kernel is kept for the sweep."""
    work, runs = workload(job), min(sum(one.seeds for one in jobs), FEWEST_RUNS)
    with staged(work, job) as stage:
        if stage.as_python:
            return None
        try:
            train(
                [stage.run(job.setting)],
                [runs],
                stream_starts(0, np.arange(runs), False),
                work.recorder(),
                None,
            )
        except compiling.Uncompilable as error:
            return str(error)
    return None


def _culprit(message: str, options: Sequence[Option]) -> tuple[Option, str, int | None]:
    """The first of the user's lines that Numba names is the innermost."""
    lines = {
        (Path(f.__code__.co_filename).name, line): (option, f.__code__.co_filename)
        for option in reversed(options)
        for f in _functions(option)
        for code in reach.codes_in(f.__code__)
        for *_, line in code.co_lines()
    }
    for name, line in re.findall(r'([^/\\"\s]+\.py)(?:", line | \()(\d+)', message):
        if found := lines.get((name, int(line))):
            return *found, int(line)
    for option in options:  # it may only quote a name
        for name in re.findall(r"'(\w+)'", message):
            for function in _functions(option):
                if at := reach.line_naming(function, name):
                    return option, function.__code__.co_filename, at
    assert options[0].code
    return options[0], str(options[0].code.main), None
