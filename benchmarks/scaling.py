"""Each feature at a usual size and at ten times that, as a command and from Python."""

import random
import shutil
import tempfile
from pathlib import Path

import numpy as np
from measure import HERE, command

GRID = "algo=sarsa,qlearning alpha=0.1,0.5"
# By feature: a size, what must have been run before, and what is timed. Python is in brackets.
FEATURES = {
    "seeds": (1000, "", f"{GRID} seeds={{n}}"),
    "episodes": (5000, "", f"{GRID} episodes={{n}}"),
    "steps of a continuing task": (10_000, "", "algo=ucb,thompson env=bandit steps={n}"),
    "settings": (50, "", "algo=sarsa,qlearning alpha=linspace(0.1,1,{n}) seeds=30"),
    "conditions": (10, "", f"{GRID} env.slip=linspace(0,0.2,{{n}}) seeds=30"),
    "values of `seed`": (20, "", f"{GRID} seed=range({{n}}) seeds=10"),
    "every run recorded": (300, "", f"{GRID} seeds={{n}} record=full"),
    "cells of a map": (1000, "", f"{GRID} env=grid env.map=maze.txt steps=100000 seeds=30"),
    "states of a random task": (200, "", f"{GRID} env=random_mdp env.states={{n}} seeds=30"),
    "greedy games": (100, "", f"{GRID} env=frozenlake eval.episodes={{n}}"),
    "games during training": (500, "", f"{GRID} env=frozenlake episodes={{n}} eval.every=10"),
    "runs of a blend": (100, "", f"{GRID} blend=0,0.5,1 seeds={{n}}"),
    "runs of one's own class": (300, "", "algo=count_bonus.py,qlearning seeds={n}"),
    "runs as Python": (10, "", "algo=own.py:WithDict seeds={n}"),
    "runs on Gymnasium": (10, "", "env=gym env.id=Blackjack-v1 episodes=5000 seeds={n}"),
    "runs of a search": (4000, "", "alpha=interval(0.1,1) epsilon=interval(0,1) search.runs={n}"),
    "runs of `tune`": (1000, "", "tune algo=sarsa,qlearning search.runs={n}"),
    "runs of `confirm=auto`": (
        2000,
        "",
        "algo=qlearning,expected_sarsa epsilon=0 confirm=auto verdict.margin=0.01"
        " verdict.most_runs={n}",
    ),
    "steps of `trace`": (500, "", "trace steps={n}"),
    "cells for `solve`": (1000, "", "solve env=grid env.map=maze.txt env.slip=0.1"),
    "[cells for `solve`]": (1000, "", "tdsweep.solve('env=grid', 'env.map=maze.txt')"),
    "[settings for `run`]": (50, "", "tdsweep.run(alpha='linspace(0.1,1,{n})', seeds=30).table"),
}
_SAVED = "algo=sarsa,qlearning alpha=linspace(0.1,0.5,{n}) seeds=30 out=saved"
FEATURES |= {
    f"settings for `{name}`": (50, _SAVED, f"{name} saved")
    for name in ("report", "paper", "refine", "reproduce", "replay")
}
FEATURES |= {
    "settings to resume": (50, _SAVED, _SAVED),
    "[settings for `load`]": (50, _SAVED, "tdsweep.load('saved').runs"),
    "[settings for a figure]": (50, _SAVED, "tdsweep.figures.curves(tdsweep.load('saved'))"),
}


def write_maze(file, side):
    cells = random.choices(".#", (6, 1), k=side * side)  # unseeded, so that nobody has tuned to it
    cells = np.reshape(cells, (side, side))
    cells[0, :], cells[:, -1], cells[0, 0], cells[-1, -1] = ".", ".", "S", "G"
    Path(file).write_text("\n".join(map("".join, cells)))


def timed(feature, factor):
    size, before, line = FEATURES[feature]
    size *= factor
    with tempfile.TemporaryDirectory() as folder:
        write_maze(Path(folder, "maze.txt"), round(size**0.5) if "cells" in feature else 2)
        for file in (HERE / "own.py", HERE.parent / "examples/count_bonus.py"):
            shutil.copy(file, folder)
        if before:
            command(before.format(n=size), folder=folder)()
        if feature.startswith("["):
            script = f"import tdsweep; {line.format(n=size)}"
            return command("", program=["-c", script], folder=folder)()
        return command(line.format(n=size), folder=folder)()
