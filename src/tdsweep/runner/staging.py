"""Put a workload's components into the form that the loops take, each in its mode."""

import inspect
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from tdsweep.config.setting import Job, Setting
from tdsweep.config.user_code import together
from tdsweep.engine import training
from tdsweep.engine.games import Games, Player
from tdsweep.engine.module_state import ModuleState
from tdsweep.engine.run import Run
from tdsweep.engine.samplers import sampler
from tdsweep.engine.serving import AgentServer, TaskServer
from tdsweep.engine.watching import Log, PlayingLog
from tdsweep.numerics import compiling, generators
from tdsweep.numerics.reach import is_own, is_users
from tdsweep.runner.batch_keys import Mode
from tdsweep.runner.workloads import Workload, workload


@contextmanager
def running_python(work: Workload, job: Job) -> Iterator[ModuleState]:
    """For running the user's code."""
    modules = [vars(module) for code in job.codes for module in code.modules.values()]
    classes = [one for space in modules for one in space.values() if inspect.isclass(one)]
    classes = [
        *(one for one in classes if is_users(one) and any(map(is_own, vars(one).values()))),
        *getattr(work.task, "own_classes", ()),
    ]
    methods = (f for cls in classes for f in vars(cls).values() if inspect.isfunction(f))
    spaces = [*modules, *map(vars, classes), *(method.__globals__ for method in methods)]
    state = ModuleState(module for code in job.codes for module in code.modules.values())
    with together(job.codes), generators.seeded(0, spaces):
        try:
            yield state
        finally:
            state.restore()


class Stage:
    """An agent or a task that runs as Python is called from the compiled loop. For a policy or a
    schedule, the whole loop runs as Python."""

    def __init__(self, work: Workload, job: Job, stack: ExitStack) -> None:
        self.work, self.agents, self.meter = work, None, work.meter()
        python = {group for group, mode in work.modes.items() if mode == Mode.PYTHON}
        self.as_python = bool(python - {"algo", "env"}) or (compiling.IS_OFF and bool(job.codes))
        python |= {"algo", "env"} if self.as_python else set()
        state = stack.enter_context(running_python(work, job)) if python else ModuleState()
        self.task = sampler(work.model) if work.model else work.task
        if serves_task := "env" in python and not work.model:
            tasks = TaskServer(work.task, state)
            stack.enter_context(tasks.serving())
            self.task = tasks.proxy
        if "algo" in python:
            self.agents = AgentServer(
                len(work.key.logs), state, not serves_task, work.budget.continuing
            )
            stack.enter_context(self.agents.serving())

    def run(self, setting: Setting) -> Run:
        work, schedule = self.work, setting.epsilon_schedule.built(setting.epsilon)
        agent, traits, log = work.agent(setting), None, None
        if self.agents:
            agent, traits = self.agents.proxy(agent, self.as_python)
        if work.scope.plays_meanwhile:
            games = self.player(), work.games, work.key.eval.every or 0
            log = PlayingLog(len(work.logs) + 1, work.budget, work.key.points, *games)
        elif work.logs:
            log = Log(len(work.logs), work.budget, work.key.points)  # type: ignore[assignment]
        return Run(agent, self.task, schedule, work.budget, traits, log, self.meter)

    def player(self, steps: int | None = None) -> Player:
        model = self.work.model and self.work.exact  # from the task's own start
        return training.player_for(self.task, model, steps or self.work.game_steps)


@contextmanager
def staged(work: Workload, job: Job) -> Iterator[Stage]:
    with ExitStack() as stack:
        yield Stage(work, job, stack)


def play_saved(job: Job, q: np.ndarray, streams: np.ndarray) -> Games:
    """With saved tables, on new instances of the task."""
    with staged(work := workload(job), job) as stage:
        return training.play(stage.player(), q, streams, work.games, as_python=stage.as_python)
