"""A command, with its experiments read and its overrides laid over their grids."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tdsweep.common.errors import Unfit, UserError
from tdsweep.common.validation import checked
from tdsweep.config.arguments import Command, Override
from tdsweep.config.classes import Classes
from tdsweep.config.composer import Composer
from tdsweep.config.experiments import Experiment, read_experiments
from tdsweep.config.grids import Axis, Grid, check_zips, hydras_axes, names, overlay, typed_axes
from tdsweep.config.setting import Job
from tdsweep.config.validation import Validator
from tdsweep.config.values import parse
from tdsweep.store.folder import Folder
from tdsweep.store.outputs import locate

_OWN_KEYS = ("experiment", "grid", "zip")


@dataclass(frozen=True)
class Request:
    command: Command
    composer: Composer
    experiments: list[Experiment]
    grids: list[Grid]
    left_out: dict[str, None] = field(default_factory=dict)  # the reasons

    @property
    def axes(self) -> list[Axis]:
        return [axis for grid in self.grids for axis in grid.axes.values()]

    def plugin(self, group: str) -> str | None:
        """The launcher or sweeper that Hydra is to use. Its basic one has to be typed."""
        name = self.composer.node["runtime"]["choices"][f"hydra/{group}"]
        return name if name != "basic" or f"hydra/{group}" in self.command.overrides else None

    def leave_out(self, reason: Unfit) -> None:
        """A pair that makes no sense is refused, unless a glob brought it in."""
        axes = (grid.axes.get(group) for grid in self.grids for group in ("algo", "env"))
        if not any(axis and axis.globbed for axis in axes):
            raise reason
        self.left_out[str(reason)] = None

    def validator(self, prepared: Sequence[Job] = ()) -> Validator:
        """Given jobs whose code has been copied, it uses those copies, whatever is edited since."""
        known = self.composer.classes
        if not prepared:
            return Validator(known)
        classes = Classes([folder.resolve() for folder in known.folders])
        copies = {getattr(code, "original", None): code for job in prepared for code in job.codes}
        classes.codes = {path: copies[code] for path, code in known.codes.items() if code in copies}
        classes.named = known.named
        return Validator(classes)


def _is_hydras(key: str) -> bool:
    return key.startswith(("hydra.", "hydra/"))


def read_request(command: Command) -> Request:
    composer, overrides = Composer(command), command.overrides
    own = [
        override
        for key, override in overrides.items()
        if key not in _OWN_KEYS and not _is_hydras(key)
    ]
    for key in overrides.keys() & {"title", "figures", "grids"}:
        raise UserError(
            f"{overrides[key]}: {key} goes in an experiment file, as in experiments/NAME.yaml."
        )
    typed = typed_axes(own, composer)
    zips = check_zips(parse("zip", overrides["zip"].text)[0]) if "zip" in overrides else []  # type: ignore[index]
    experiments = read_experiments(overrides.get("experiment"), composer)
    if experiments[0].for_hydra:
        composer.add_to_node(experiments[0].for_hydra)
    primary = hydras_axes(composer.node, Path(f"conf/{composer.name}.yaml"), composer)
    plain = {grid.name for experiment in experiments for grid in experiment.grids}
    if len(experiments) > 1 or (experiments[0].name and _holds_another(overrides)):
        experiments = [_qualified(experiment) for experiment in experiments]
    grids = [grid for experiment in experiments for grid in experiment.grids]
    if "grid" in overrides:
        known = [grid.name for grid in grids if grid.name]
        if not known:
            raise UserError(
                f"{overrides['grid']}: there are no named grids. For a map, use env=grid."
            )
        known += [name for name in plain if name and len(experiments) == 1]
        chosen = names("grid", parse("grid", overrides["grid"].text), list(dict.fromkeys(known)))
        chosen += [f"{experiments[0].name}.{name}" for name in chosen]
        grids = [grid for grid in grids if grid.name in chosen]
    grids = [_overlaid(grid, primary, typed, zips) for grid in grids]
    for experiment in filter(_gives_each_algorithm_a_grid, experiments):
        own_names = {grid.name for grid in experiment.grids}
        shared = None if plain >= own_names else experiment.name
        grids = [replace(grid, name=shared) if grid.name in own_names else grid for grid in grids]
    return Request(command, composer, experiments, grids)


def _gives_each_algorithm_a_grid(experiment: Experiment) -> bool:
    """Such grids are one question, unless a figure tells them apart by name."""
    axes = [grid.axes.get("algo") for grid in experiment.grids]
    algos = [algo for axis in axes if axis for algo in axis.values]
    return (
        len(axes) > 1 and all(axes) and len(algos) == len({*algos}) and not experiment.names_grids
    )


def _holds_another(overrides: dict[str, Override]) -> bool:
    """Whether `out` has another experiment, from which this one is then kept apart."""
    out = parse("out", overrides["out"].text) if "out" in overrides else None
    plans = Folder(locate(str(out[0]))).plans() if isinstance(out, list) and out[0] else []
    return bool({plan.experiment for plan in plans} - {"", overrides["experiment"].text})


def _overlaid(
    grid: Grid, primary: dict[str, Axis], typed: dict[str, Axis], zips: Sequence[Sequence[str]]
) -> Grid:
    axes = overlay(primary | grid.axes, typed)
    steps, episodes = axes.get("steps"), axes.get("episodes")
    if (
        steps
        and episodes
        and steps.source == episodes.source
        and all(steps.values)
        and len(episodes.values) > 1
    ):
        raise UserError(f"{episodes} has no effect beside {steps}. Give one budget.")
    return Grid(grid.name, axes, zips or grid.zips)


def _qualified(experiment: Experiment) -> Experiment:
    """One of several experiments: its grids carry its name, and its figures keep to them."""

    def full(name: Any) -> str:
        return experiment.name if name is None else f"{experiment.name}.{name}"

    def own_grids(where: dict[str, Any]) -> dict[str, Any]:
        own = where.get("grid", [grid.name for grid in experiment.grids])
        return where | {"grid": list(map(full, own if isinstance(own, list) else [own]))}

    figures = []
    for figure in experiment.figures:
        where = checked("where", figure.get("where", {}), dict[str, Any] | list[dict[str, Any]])
        within = [own_grids(one) for one in (where if isinstance(where, list) else [where])]
        figure = figure | {"where": within if isinstance(where, list) else within[0]}
        if "published" in figure:
            figure["published"] = [
                p | ({"grid": full(p["grid"])} if "grid" in p else {})
                for p in checked("published", figure["published"], list[dict[str, Any]])
            ]
        figures.append(figure)
    grids = [replace(grid, name=full(grid.name)) for grid in experiment.grids]
    return replace(experiment, grids=grids, figures=figures)
