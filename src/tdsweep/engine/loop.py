"""The plain loop. It defines what learning means, and runs any agent on any task."""

from typing import Any

import numpy as np

from tdsweep.agents.agent import Step
from tdsweep.engine.access import item, local, put_back
from tdsweep.engine.recorder import Episode, Recorder
from tdsweep.engine.run import Run

NOW, SOON = 0, 1  # stop when the episode ends, or start no more runs
NOT_CHOSEN = -(2**40)  # so that it is no index of anything


def play_episode(run: Run) -> Episode:
    total, length, cutoff = 0.0, 0.0, run.clock.cutoff()
    state = run.reset()
    run.arrive(state, length)
    action = first_action = run.act(state)
    while True:
        next_state, reward, terminated = run.step(state, action)
        visits = run.count(state, state * run.agent.actions + action, 1.0)
        total, length = total + reward, length + 1.0
        truncated = not terminated and (length >= cutoff or run.task.truncated)

        run.arrive(next_state, length)
        next_action = 0 if terminated else NOT_CHOSEN
        if (run.choose_first or run.reads_next_action) and not terminated:
            next_action = run.act(next_state)
        step = Step(state, action, reward, next_state, terminated, truncated, next_action)
        run.learn(step, length - 1.0, visits)

        if terminated or truncated:
            return Episode(total, length, first_action, terminated)
        state, action = next_state, next_action if run.choose_first else run.act(next_state)


def train_each(runs: Any, recorders: Any, streams: np.ndarray, stop: np.ndarray) -> int:
    """Train one run after another, and say how many. `stop` is set from outside."""
    for index in range(len(streams)):
        if stop[SOON] and index:
            return index
        run: Run = local(runs, index)
        recorder: Recorder = item(recorders, index)
        run.start(streams[index])
        while not run.clock.is_up():
            if stop[NOW]:
                return index
            recorder.end_episode(run, play_episode(run))
        put_back(runs, index, run)
    return len(streams)
