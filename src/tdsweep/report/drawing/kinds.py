"""What a kind of figure is, and the fields that an experiment file or a call may give it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import matplotlib.style
from matplotlib.colors import is_color_like

from tdsweep.analysis.sweep import Sweep
from tdsweep.common.fields import MISSING, Hint, Parse, Range, fields_of
from tdsweep.common.validation import checked, checked_fields
from tdsweep.metrics.metric import split_metric

Spec = dict[str, Any]
Draw = TypeVar("Draw", bound=Callable[..., Any])


def _rising(limits: Any) -> Any:
    if not (
        isinstance(limits, Sequence)
        and len(limits) == 2
        and all(isinstance(x, int | float) for x in limits)
        and limits[0] < limits[1]
    ):
        raise ValueError("use [low, high], such as [-160, 0].")
    return limits


def _with_values(points: Any) -> Any:
    if not (
        isinstance(points, list)
        and all(isinstance(p, dict) and isinstance(p.get("value"), int | float) for p in points)
    ):
        raise ValueError("use a list such as [{algo: sarsa, at: 0.75, value: -58.3}].")
    return points


def _known_style(style: Any) -> Any:
    if style not in (*matplotlib.style.available, "default") and not Path(str(style)).is_file():
        raise ValueError("use a matplotlib style, such as ggplot, or the path of a style file.")
    return style


def _known_colours(colours: Any) -> Any:
    if not (isinstance(colours, dict) and all(map(is_color_like, colours.values()))):
        raise ValueError("use names with colours, such as {sarsa: black, qlearning: '#c03030'}.")
    return colours


Words = str | bool | None  # false for none
Key = Annotated[str, Hint("one key, such as alpha")]
Keys = Annotated[str | list[str], Hint("a key or a list, such as [algo, alpha]")]
Limits = Annotated[list[float], Parse(_rising)]


class Fields:
    """Those of every kind. A field without a default must be given."""

    name: str | None = None
    title: Words = None
    footnote: Words = None
    xlabel: Words = None
    ylabel: Words = None
    where: Annotated[
        dict[str, Any] | list[dict[str, Any]], Hint("keys with values, such as {algo: sarsa}")
    ] = {}
    metric: str | None = None
    width: Annotated[float, Range(2, 40), Hint("inches, from 2 to 40")] | None = None
    height: Annotated[float, Range(1, 40), Hint("inches, from 1 to 40")] | None = None
    fontsize: Annotated[float, Range(4, 40), Hint("points, from 4 to 40")] | None = None
    style: Annotated[str, Parse(_known_style)] | None = None
    colors: Annotated[dict[str, Any], Parse(_known_colours)] = {}
    labels: Annotated[dict[str, str], Hint("replacements, such as {qlearning: Q-learning}")] = {}


class AxisFields(Fields):
    xlim: Limits | None = None
    ylim: Limits | None = None
    band: bool = True


class ChartFields(AxisFields):
    xscale: Literal["linear", "log"] = "linear"
    yscale: Literal["linear", "log"] = "linear"
    lines: Keys = "algo"
    panels: Keys = []
    published: Annotated[list[dict[str, Any]], Parse(_with_values)] = []
    source: str = "published"


class ExactFields(ChartFields):
    exact: bool = True


class FigureKind(NamedTuple):
    draw: Callable[..., Any]
    fields: type
    place: int  # among the automatic figures
    automatic: Callable[[Sweep], Iterable[Spec]]  # the fields of each one that a sweep gets


_LATE = ("font", "mathtext", "savefig", "xtick", "ytick", "grid")  # which saving still reads
KINDS: dict[str, FigureKind] = {}


def figure(
    fields: type = Fields,
    place: int = 100,
    automatic: Callable[[Sweep], Iterable[Spec]] = lambda sweep: (),
) -> Callable[[Draw], Draw]:
    """Make a function `(sweep, *, ax=None, **options)` the kind of figure of the same name."""

    def register(draw: Draw) -> Draw:
        @wraps(draw)
        def styled(*arguments: Any, **options: Any) -> Any:
            style = checked("style", options.get("style"), fields_of(Fields)["style"].kind)
            with matplotlib.style.context(style or {}):
                drawn = draw(*arguments, **options)
                drawn.style = {
                    k: v for k, v in matplotlib.rcParams.items() if style and k.startswith(_LATE)
                }
            return drawn

        KINDS[draw.__name__] = FigureKind(styled, fields, place, automatic)
        return draw

    return register


def checked_options(kind: str, options: Mapping[str, Any], prefix: str = "") -> Spec:
    clean = checked_fields(prefix, options, fields_of(KINDS[kind].fields))
    return {name: clean[name] for name in options if clean[name] is not None}


def check_figures(
    specs: Sequence[Spec], prefix: str = "", names: Mapping[str, Sequence[str]] = {}
) -> None:
    """`names` has the values that some fields may take."""
    for index, spec in enumerate(specs):
        own = f"{prefix}figures[{index}]."
        kind = checked(f"{own}kind", spec.get("kind", MISSING), Literal[tuple(KINDS)])
        checked_options(kind, {name: spec[name] for name in spec if name != "kind"}, own)
        for field in names.keys() & spec.keys():
            checked(own + field, split_metric(str(spec[field]))[0], Literal[tuple(names[field])])
