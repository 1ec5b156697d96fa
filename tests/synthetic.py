"""Made-up sweeps, written through the store, whose true scores a test chooses."""

import copy
import itertools
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tdsweep.analysis.labels import text
from tdsweep.analysis.loading import load
from tdsweep.analysis.sweep import Sweep
from tdsweep.common.keys import GROUPS, flatten
from tdsweep.store.entries import Arrays, Entry, entry_path, write_entry
from tdsweep.store.folder import CONFIRMATIONS, SETTINGS, Folder
from tdsweep.store.identities import identity
from tdsweep.store.plans import SavedPlan

Truth = Callable[[dict[str, Any]], float]  # the expected mean_return of a flat config

BASE = {
    "algo": {"name": "qlearning"},
    "env": {
        "name": "cliff",
        "kind": "grid",
        "map": ["....", "....", "SCCG"],
        "wind": [],
        "slip": 0.0,
        "max_steps": 1000,
    },
    "policy": {"name": "epsilon_greedy"},
    "epsilon_schedule": {"name": "constant"},
    "alpha": 0.5,
    "epsilon": 0.1,
    "gamma": 1.0,
    "q_init": 0.0,
    "episodes": 20,
    "steps": None,
    "seeds": 30,
    "seed": 0,
    "record": {"runs": 100, "tables": 1},
    "blend": [],
    "grid": None,
    "fresh": False,
}


def grid(axes: Mapping[str, Iterable]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def config_of(changes: Mapping[str, Any]) -> dict[str, Any]:
    typed = [f"{key}={text(value)}" for key, value in changes.items() if "revisions" not in key]
    config = copy.deepcopy(BASE) | {
        "overrides": typed,
        "revisions": {"algo": 1, "env": 1},
        "format": 2,
    }
    for key, value in changes.items():
        group, _, name = key.partition(".")
        if name or group in GROUPS:
            config[group][name or "name"] = value
        else:
            config[key] = value
    return config


def bowl(config: dict[str, Any]) -> float:
    """Best at alpha 0.5 and epsilon 0.1; SARSA is 10 ahead."""
    bonus = 10 * (config["algo"] == "sarsa")
    return -40 + bonus - 100 * (config["alpha"] - 0.5) ** 2 - 50 * abs(config["epsilon"] - 0.1)


def noise(config: dict[str, Any]) -> np.ndarray:
    """Of variance 2. Run i's luck depends on (seed, i) alone, and half of it is common to all
    settings, as in real sweeps."""
    flat = flatten(config)
    ignored = ("seeds", "overrides", "revisions.algo", "format", "record.runs", "record.tables")
    own = zlib.crc32(repr({k: v for k, v in flat.items() if k not in ignored}).encode())
    streams = ([config["seed"], config["fresh"], salt] for salt in (0, own))
    return sum(np.random.default_rng(key).normal(size=config["seeds"]) for key in streams)


def arrays_of(config: dict[str, Any], truth: Truth = bowl) -> Arrays:
    scores = truth(flatten(config)) + noise(config)
    runs, edges = len(scores), np.arange(config["episodes"] + 1)
    returns = scores[:, None] - 30 * np.exp(-edges[:-1] / 3)
    return {
        "mean_return": scores,
        "final_std": np.abs(scores) / 10,
        "truncated": np.zeros(runs),
        "steps": np.full(runs, 100),
        "diverged": ~np.isfinite(scores),
        "returns": returns,
        "returns_mean": returns.mean(axis=0),
        "returns_std": returns.std(axis=0, ddof=1) if runs > 1 else 0 * returns[0],
        "edges": edges,
        "fine_edges": edges,
        "q": np.arange(48.0).reshape(1, 12, 4),
        "moves": np.array([[-1, 0], [0, 1], [1, 0], [0, -1]]),
        "paths": np.array([[8, 4, 5, 6, 7, 11, -1]]),
        "optimum": np.array(-5.0),
    }


def add(
    path: Path,
    changes: Mapping[str, Any],
    truth: Truth = bowl,
    section: str = SETTINGS,
    **arrays: Any,
) -> Entry:
    """Write one entry. `arrays` add to the made-up ones or replace them."""
    config = config_of(changes)
    with np.errstate(all="ignore"):
        result = arrays_of(config, truth) | {name: np.asarray(a) for name, a in arrays.items()}
    return save(path / section, config, result)


def save(section: Path, config: dict[str, Any], result: Arrays | str) -> Entry:
    place = entry_path(section, ",".join(config["overrides"]), identity(config))
    return write_entry(place, config, result)


def write(
    path: Path,
    settings: Mapping[str, Iterable] | list[dict[str, Any]],
    truth: Truth = bowl,
    confirm: bool = True,
    **manifest: Any,
) -> Sweep:
    """Write and load a sweep over a grid, or over a list of settings."""
    rows = settings if isinstance(settings, list) else grid(settings)
    keys = dict.fromkeys(key for row in rows for key in row)
    typed = {key: dict.fromkeys(text(row[key]) for row in rows if key in row) for key in keys}
    command = [f"{key}={','.join(values)}" for key, values in typed.items()]
    facts = {"metric": "mean_return", "finished": True, "formats": ["png"], **manifest}
    path.mkdir(parents=True, exist_ok=True)
    asked = [(identity(c), c["seeds"], c["grid"]) for c in map(config_of, rows)]
    Folder(path).add_plan(SavedPlan(command, planned=len(rows), settings=asked, **facts))
    for row in rows:
        add(path, row, truth)
    sweep = load(path)
    for part in sweep.winning_parts() if confirm else ():
        config = part.entry.config() | {"fresh": True}
        save(path / CONFIRMATIONS, config, arrays_of(config, truth))
    sweep.read_extras()
    return sweep
