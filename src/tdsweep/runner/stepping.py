"""One run as plain Python in this thread, step by step."""

from collections.abc import Callable
from contextlib import suppress
from traceback import extract_tb

import numpy as np

from tdsweep.agents.agent import Step
from tdsweep.config.reading import is_users_file
from tdsweep.config.setting import Job
from tdsweep.engine.calling import like_compiled
from tdsweep.engine.loop import play_episode
from tdsweep.engine.run import ACTION, STATE, TASK, Run
from tdsweep.engine.samplers import sampler
from tdsweep.engine.serving import stepped, whole_number
from tdsweep.numerics import generators
from tdsweep.numerics.maths import StaticInt
from tdsweep.numerics.streams import stream_starts
from tdsweep.runner.staging import running_python
from tdsweep.runner.workloads import workload


class Enough(BaseException):
    """Ends the run."""


class Stepper(Run):
    """Tells of itself before its start, with no step, and after each update."""

    tell: Callable[["Stepper", Step | None], None]

    def move(self, action: int) -> tuple[int, float, bool]:
        state, reward, terminated = stepped(self.task, action)
        return whole_number(state, f"step {STATE}"), reward, terminated

    def reset(self) -> int:
        try:
            return super().reset()
        except TypeError as error:
            raise _unless_users(error, f"reset {STATE}", "is_below") from None

    def act(self, state: int) -> int:
        try:
            return super().act(state)
        except TypeError as error:
            raise _unless_users(error, f"act {ACTION}", "is_below") from None

    def learn(self, step: Step, steps_before: float, visits: float) -> None:
        try:
            super().learn(step, steps_before, visits)
        except (TypeError, ValueError) as error:
            raise _unless_users(error, "target must return a number", "error", "learn") from None
        self.tell(self, step)


def _unless_users(error: Exception, problem: str, *ours: str) -> Exception:
    """Our own functions of these names fail on what a method returns, as when that is nothing."""
    last = extract_tb(error.__traceback__)[-1]
    return TypeError(problem) if last.name in ours and not is_users_file(last.filename) else error


def step_through(job: Job, index: int, tell: Callable[[Stepper, Step | None], None]) -> None:
    """The same run as a sweep trains. An error in the user's code is a `UserError`."""
    work, setting = workload(job), job.setting
    (streams,) = stream_starts(job.seed, np.array([index]), job.fresh)
    task = sampler(work.model) if work.model else work.task
    schedule, agent = setting.epsilon_schedule.built(setting.epsilon), work.agent(setting)
    agent._arrays = agent._policy._arrays = StaticInt(1)
    with like_compiled(), suppress(Enough), running_python(work, job) as state:
        state.reset()
        agent, task, schedule = state.copy((agent, task, schedule))
        run = Stepper(agent, task, schedule, work.budget)
        run.tell, recorder = tell, work.recorder()
        generators.seed(int(streams[TASK]))
        generators.seed_those_of(task, agent, agent._policy)
        tell(run, None)
        run.start(streams)
        while not run.clock.is_up():
            recorder.end_episode(run, play_episode(run))
