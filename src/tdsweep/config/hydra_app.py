"""Hand over to Hydra's own entry point: to show a config, or to use a launcher or sweeper."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

from tdsweep.common.keys import GROUPS, Kind, kind_of, leaves
from tdsweep.config import search_path
from tdsweep.config.arguments import read_command
from tdsweep.config.classes import Classes, kind_of_option
from tdsweep.config.composer import FROM_FILE, Composer, named, option_for
from tdsweep.config.expansion import expand
from tdsweep.config.grids import Axis
from tdsweep.config.hydra_setup import CONF, VERSION_BASE, our_hydra
from tdsweep.config.patching import Base
from tdsweep.config.request import Request
from tdsweep.config.values import render

# For each of Hydra's sweepers that optimises: its key, and the values for lower and for higher.
_DIRECTIONS = {
    "optuna": ("direction", "minimize", "maximize"),
    "nevergrad": ("optim.maximize", False, True),
    "ax": ("ax_config.experiment.minimize", True, False),
}


@cache
def _announce(experiment: str) -> None:
    ConfigStore.instance().store(experiment, {}, group="experiment", package="_global_")


def hydra_main(
    arguments: Sequence[str], locating: Mapping[str, str], task: Callable[[Any], Any] = print
) -> None:
    for name in search_path.options(search_path.folders("experiments")):
        _announce(name)  # for --help and completion
    argv, path = sys.argv, sys.path
    sys.argv, sys.path = [argv[0], *arguments], [*path, str(Path.cwd())]  # for a callback's module
    try:
        with our_hydra(locating):
            hydra.main(str(CONF), locating.get("-cn", "config"), **VERSION_BASE)(task)()
    finally:
        sys.argv, sys.path = argv, path


def show(request: Request) -> None:
    """--cfg, --info and the like. Of a sweep, they show the first setting."""
    point, composer = next(expand(request.grids, request.composer)), request.composer
    # Hydra does not know what the classes add.
    added = leaves({group: point.raw[group] for group in GROUPS})
    axes = {key: Axis(key, [value]) for key, value in added.items() if key not in point.values}
    axes |= {
        key: replace(point.grid.axes[key], values=[value], interval=None)
        for key, value in point.values.items()
    }
    overrides = [for_hydra(axis, composer) for axis in axes.values()]
    hydra_main([*overrides, *composer.hydra_overrides, *request.command.showing], composer.locating)


def for_hydra(axis: Axis, composer: Composer) -> str:
    """Hydra wants a + before a key that the config lacks, and ++ suits either case."""
    group, _, field = axis.key.partition(".")
    values = [option_for(axis.key, value) for value in axis.values]
    text = str(replace(axis, values=values, adds=axis.adds or bool(field and group in GROUPS)))
    return "+" * (axis.key in composer.groups and composer.is_unlisted(axis.key)) + text


def first_choices(request: Request) -> list[str]:
    """For jobs that stand for many settings, since the primary config may leave a group open."""
    axes, composer = request.grids[0].axes, request.composer
    return [composer.choosing(key, axes[key].values[0]) for key in axes if key in composer.groups]


def multirun(
    request: Request, overrides: Sequence[str], logs: Path, task: Callable[[Any], Any]
) -> None:
    """The jobs are those of `overrides` alone, and Hydra writes only under `logs`."""
    composer, place = request.composer, render(str(logs.resolve()))
    ours = [
        f"hydra.sweep.dir={place}",
        "hydra.sweep.subdir=${hydra.job.num}",
        "hydra.job.chdir=false",
    ]
    ours += ["hydra.sweeper.params=null"] * bool(composer.node["sweeper"].get("params"))
    hydra_main(["-m", *overrides, *composer.hydra_overrides, *ours], composer.locating, task)


@contextmanager
def optimising(higher: bool) -> Iterator[None]:
    """Meanwhile that is each sweeper's default, which whatever the user gives overrides."""
    stored = ConfigStore.instance().repo.get("hydra", {}).get("sweeper", {})
    usual = []
    for name, (key, *values) in _DIRECTIONS.items():
        if entry := stored.get(f"{name}.yaml"):
            usual.append((entry.node, key, OmegaConf.select(entry.node, key)))
            OmegaConf.update(entry.node, key, values[higher])
    try:
        yield
    finally:
        for node, key, value in usual:
            OmegaConf.update(node, key, value)


def running_job(config: Any, classes: Classes) -> tuple[dict[str, Any], list[str]]:
    """Inside a task: its config as plain data, and the overrides that decide its numbers."""
    job: Any = HydraConfig.get()
    node: Any = OmegaConf.to_container(job)
    typed = read_command(job.overrides.task).overrides
    raw = Base(named(config, job.runtime.choices, classes), node).patched({})
    deciding = (
        replace(one, text=kind_of_option(key, raw[key])) if one.text.startswith(FROM_FILE) else one
        for key, one in typed.items()
        if kind_of(key) is not Kind.EXECUTION
    )
    return raw, list(map(str, deciding))
