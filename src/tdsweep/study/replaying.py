"""`tdsweep replay`: a saved agent plays one greedy game."""

from pathlib import Path

import numpy as np

from tdsweep.checks import checked, whole
from tdsweep.core.greedy import play
from tdsweep.core.lanes import one_lane
from tdsweep.core.policies import choose_epsilon_greedy
from tdsweep.core.runs import Runs, Tuning
from tdsweep.core.schedules import Schedule
from tdsweep.core.streams import Purpose, draw
from tdsweep.core.task import Task
from tdsweep.errors import UserError
from tdsweep.report.replay import save_gif
from tdsweep.store.entries import CONFIG, Damaged, Entry
from tdsweep.store.folder import locate
from tdsweep.sweep.validation import env_module

MOST_FRAMES = 500


def replay(path: str, run: str = "0", out: str | None = None) -> None:
    entry = Entry(locate(path))
    if not (entry.path / CONFIG).is_file():
        example = next(entry.path.glob("settings/[!.]*"), "outputs/latest/settings/NAME")
        raise UserError(f"{path} is not a setting's folder. Give one such as {example}")
    try:
        config, arrays = entry.config(), entry.arrays()
    except Damaged as error:
        raise UserError(f"{error}. Resume the sweep to repair it.") from None
    env = config["env"]
    if (
        env["kind"] not in ("grid", "cartpole")
        or config["algo"].get("predict")
        or "q" not in arrays
    ):
        raise UserError(
            f"{path}: replay draws control on grids and on CartPole. Choose one of those."
        )
    index = checked("run", run, whole(0, len(arrays["q"]) - 1))
    task, q, idle = env_module(env["kind"]).build(env, {}), arrays["q"][index], Schedule(0.0)
    tuning = Tuning(idle, idle, seed=config["seed"], fresh=config["fresh"])
    runs = Runs([(tuning, range(index, index + 1))])
    steps = min(config["eval"]["max_steps"] or task.greedy_steps or task.max_steps, MOST_FRAMES)
    if task.model:
        states = play(task, q[None], runs, 1, steps, traced=np.array([True])).paths[0]
        frames = states[states >= 0]
    else:
        frames = _observations(task, q, runs, steps)
    file = Path(out) if out else entry.path / "replay.gif"
    if file.suffix != ".gif":
        raise UserError(f"out={out}: name a file that ends in .gif.")
    file.parent.mkdir(parents=True, exist_ok=True)
    save_gif(config, frames, file)
    print(f"Saved {file}")


def _observations(task: Task, q: np.ndarray, runs: Runs, steps: int) -> np.ndarray:
    """The run's first greedy game, by calling the task's pieces as plain Python."""
    lanes = one_lane(task, runs.streams(Purpose.GREEDY_WORLD))
    reset, advance, observe = task.dynamics
    stream = runs.streams(Purpose.GREEDY_ACTIONS)
    with np.errstate(over="ignore"):
        state = reset(lanes, 0, task.world)
        seen = [lanes.x[:, 0].copy()]
        while state != task.states and len(seen) <= steps:
            advance(lanes, 0, choose_epsilon_greedy(tuple(q[state]), 0.0, 1.0, *draw(stream, 0)))
            state = observe(lanes, 0, task.world)
            seen.append(lanes.x[:, 0].copy())
    return np.array(seen)
