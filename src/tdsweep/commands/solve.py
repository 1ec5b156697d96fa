"""`tdsweep solve`: a task's exact values and policy."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from tdsweep.analysis.names import Names
from tdsweep.analysis.states import StateLayout, Table
from tdsweep.common.errors import UserError
from tdsweep.common.validation import checked
from tdsweep.config.arguments import Override, read_command
from tdsweep.config.keywords import as_words
from tdsweep.config.planning import make_plan
from tdsweep.config.request import read_request
from tdsweep.runner.building import build_task
from tdsweep.runner.references import table_of
from tdsweep.store.outputs import new_folder
from tdsweep.tasks import solvers
from tdsweep.tasks.average_reward import average_of, best_average
from tdsweep.tasks.given_policies import given_policy

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Method = Literal["value_iteration", "policy_iteration"]
_KEYS = ("env", "gamma", "out", "formats", "experiment", "hydra")
_FILES = ("solution.npz", "values", "policy")


@dataclass(frozen=True, eq=False)
class Exact:
    """States that are never reached have NaN, and actions that a state lacks −∞."""

    v: np.ndarray  # [state]
    q: np.ndarray  # [state, action]
    policy: np.ndarray  # [state, action]: chances. The best policy shares them among ties
    start: float  # the start's value or, with no `gamma`, the reward per step
    gamma: float | None
    title: str
    layout: StateLayout
    sweeps: Sequence[np.ndarray] = ()  # `q` after the first few of value iteration

    def figure(self, policy: bool = False, ax: Any = None) -> "Figure":
        from tdsweep.report.drawing.canvas import Canvas
        from tdsweep.report.drawing.states import Scene, draw_states

        shown = self.policy + 0 * self.v[:, None] if policy else self.v[:, None]
        early = () if policy or len(self.layout.axes) > 1 else enumerate(self.sweeps, 1)
        tables = [Table(f"sweep {k}", q[None]) for k, q in early] + [
            Table("exact", shown[None], True)
        ]
        canvas = Canvas(ax, {"title": self.title})
        return draw_states(canvas, [Scene("", self.layout, tables)], policy, "it has too many axes")


def solve(*overrides: "str | Mapping[str, Any]", **keys: Any) -> Exact:
    """The exact values of a task, as in `solve(env="gambler")`. It writes nothing.

    `method` is value_iteration or policy_iteration. `policy` names one to evaluate, such as random.
    """
    return _solved(list(as_words([*overrides, keys])))[0]


def _solved(arguments: Sequence[str]) -> tuple[Exact, Any]:
    command = read_command(arguments)
    typed = command.overrides
    method = checked("method", typed.pop("method", Override("", "value_iteration")).text, Method)
    name = typed.pop("policy", Override("", "optimal")).text
    for key in (key for key in typed if key.replace("/", ".").partition(".")[0] not in _KEYS):
        raise UserError(f"{typed[key]}: solve takes env, its keys, gamma, method, policy and out.")
    plan = make_plan(read_request(command))
    if len(plan.jobs) > 1:
        raise UserError(f"that is {len(plan.jobs):,} settings. Solve one at a time.")
    env = plan.jobs[0].setting.env
    task, model, *_ = build_task(env)
    if model is None:
        raise UserError(
            f"env={env.name} has no one model: it is stepped, or differs from run to run."
            " Choose a task that is given by its outcomes, such as env=gambler."
        )
    gamma = plan.jobs[0].setting.gamma
    is_average = task.continuing and ("gamma" not in typed or gamma == 1)
    evaluate = (
        partial(average_of, model)
        if is_average
        else partial(solvers.evaluate_policy, model, gamma=gamma)
    )
    try:
        if name != "optimal":
            with env.running():
                solution = evaluate(policy := given_policy("policy", name, task, model, gamma))
        elif method == "policy_iteration":
            solution = solvers.policy_iteration(evaluate, model.chance.shape[:2])
        else:
            solution = best_average(model) if is_average else solvers.value_iteration(model, gamma)
    except solvers.Unsettled as error:
        raise UserError(f"env={env.name}: {error}. Give a gamma below {gamma:g}.") from None
    q, sweeps = table_of(model, solution), []
    if name == "optimal":
        with np.errstate(invalid="ignore"):
            policy = solvers.epsilon_greedy_on(q, 0.0)
        if method == "value_iteration" and not is_average:
            sweeps = [table_of(model, solvers.value_iteration(model, gamma, k)) for k in (1, 2, 3)]
    v = np.where(np.isnan(q[:, 0]), np.nan, solution.v)
    aim = "average reward" if is_average else f"γ = {gamma:g}"
    title = f"{Names().value('env', env.name)}: {name} policy, {aim}"
    layout = StateLayout.of(task.saved_arrays(), env.config, len(v))
    exact = Exact(
        v, q, policy, solution.start, None if is_average else gamma, title, layout, sweeps
    )
    return exact, plan.execution


def solve_command(arguments: Sequence[str]) -> None:
    from tdsweep.report.drawing.canvas import NothingToDraw
    from tdsweep.report.gallery import house_style, render

    exact, execution = _solved(arguments)
    out = Path(execution.out).expanduser() if execution.out else new_folder("solve")
    out.mkdir(parents=True, exist_ok=True)
    if not (out / _FILES[0]).exists() and any(f.stem in _FILES for f in out.iterdir()):
        raise UserError(f"out={out}: it holds other files of these names. Name a new folder.")
    np.savez(out / _FILES[0], v=exact.v, q=exact.q, policy=exact.policy, start=exact.start)
    for stem in _FILES[1:]:
        with house_style(), suppress(NothingToDraw):
            figure = exact.figure(stem == "policy")
            for suffix in execution.formats:
                (out / f"{stem}.{suffix}").write_bytes(render(figure, suffix))
    what = "The reward per step" if exact.gamma is None else "The value of the start"
    print(f"{exact.title}\n{what} is {exact.start:.6g}.")
    print(f"Saved in {out}: v, q and policy in {_FILES[0]}, and their figures")
