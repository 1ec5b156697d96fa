"""`tdsweep replay`: a saved agent plays one greedy game."""

from copy import deepcopy
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from tdsweep.analysis.loading import load
from tdsweep.common.errors import UserError
from tdsweep.common.fields import Range
from tdsweep.common.phrases import count
from tdsweep.common.validation import checked
from tdsweep.engine.games import Player
from tdsweep.engine.training import play, player_for
from tdsweep.numerics.streams import stream_starts
from tdsweep.report.replay import save_gif
from tdsweep.runner.workloads import workload
from tdsweep.search.saved_jobs import saved_job
from tdsweep.store.entries import CONFIG, Damaged, Entry
from tdsweep.store.outputs import locate

MOST_STEPS, MOST_GIFS = 500, 12
_ENDS = {"G": "reaches the goal in", "H": "falls into a hole after"}


def replay(path: str, run: str = "0", out: str | None = None) -> None:
    """Of one setting or, given a sweep's folder, of each algorithm's winner."""
    place = locate(path)
    if (place / CONFIG).is_file():
        entries = [Entry(place)]
    else:
        winners = (winner for contest in load(place).contests() for winner in contest.winners)
        entries = [winner.setting.parts[0].entry for winner in winners][:MOST_GIFS]
    if out and len(entries) > 1:
        raise UserError(
            f"out={out} is one file. Give one setting's folder, such as {entries[0].path}"
        )
    for entry in entries:
        _replay(entry, run, out)


def _replay(entry: Entry, run: str, out: str | None) -> None:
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
            f"env={env['name']}: replay draws control on grids and CartPole. Choose one of those."
        )
    if (index := checked("run", run, Annotated[int, Range(0)])) >= len(arrays["q"]):
        raise UserError(
            f"run={run}: only runs 0 to {len(arrays['q']) - 1} kept their table."
            " Choose one of those, or sweep again with a higher record.tables."
        )
    job = saved_job(entry)
    work, q = workload(job), arrays["q"][index]
    streams, steps = (
        stream_starts(job.seed, np.array([index]), job.fresh),
        min(work.game_steps, MOST_STEPS),
    )
    if work.model:
        game = play(player_for(work.task, work.model, steps), q[None], streams, 1, np.array([True]))
        frames = game.paths[0][game.paths[0] >= 0]
        looping = game.cut_off[0] and len(frames) <= steps  # a loop is not played out
        outcome = _ENDS.get("".join(env["map"])[frames[-1]], "has not reached the goal after")
        outcome = "never reaches the goal. The GIF stops after" if looping else outcome
    else:
        frames, fell = _observations(work.task, q, streams[0], steps)
        outcome = "lets the pole fall after" if fell else "keeps the pole up for all"
    file = Path(out) if out else entry.path / "replay.gif"
    if file.suffix != ".gif":
        raise UserError(f"out={out}: name a file that ends in .gif.")
    file.parent.mkdir(parents=True, exist_ok=True)
    save_gif(config, frames, file)
    print(f"Saved {file}: run {index} {outcome} {count(len(frames) - 1, 'step')}.")


def _observations(
    cartpole: Any, q: np.ndarray, streams: np.ndarray, steps: int
) -> tuple[np.ndarray, bool]:
    """The run's first greedy game and whether it ended, played as plain Python."""
    task, seen = deepcopy(cartpole), []
    cell_of = task.cells.of
    task.cells.of = lambda observation: seen.append(observation) or cell_of(observation)  # type: ignore[func-returns-value]
    player = Player(task, steps)
    with np.errstate(over="ignore"):
        player.start(streams)
        _, terminated = player.play(q, np.empty(0))
    return np.array(seen), terminated
