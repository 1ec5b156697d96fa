"""The right-hand side of KEY=VALUE: Hydra's grammar, with exact ranges and forgiving paths."""

import math
import os
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, IntervalSweep, RangeSweep
from hydra.errors import HydraException

from tdsweep.common.errors import UserError
from tdsweep.common.keys import GROUPS, WHOLE_VALUES

MOST_SETTINGS = 200_000
# Paths and names, which may hold spaces, accents and backslashes that the grammar refuses.
_TEXT_KEYS = (
    "out",
    "env.map",
    "env.file",
    "env.id",
    "algo.rule",
    "backend.address",
    "experiment",
    "grid",
)
_LISTS_BY_COMMAS = ("formats", "blend", "zip")  # a,b means [a,b]
# How deep the lists of one value go. Any other key is swept by a list.
DEPTHS = {"env.bounds": 2} | {
    f"env.{name}": 1
    for name in ("map", "wind", "bins", "start_cell", "goal_cell", "terminal", "hand")
}
_LIST_KEYS = (*_LISTS_BY_COMMAS, *DEPTHS, *WHOLE_VALUES)
_BARE = re.compile(r"(?!(true|false|null|nan|inf)$)[a-z_/][\w./:-]*|\$\{[\w.]*\}", re.A | re.I)
_SPACED = re.compile(r"(linspace|geomspace)\((.*)\)")


@dataclass(frozen=True)
class Interval:
    """A range to search."""

    text: str
    ends: tuple[float, float]
    log: bool


def takes_list(key: str) -> bool:
    return key in _LIST_KEYS or key.startswith(tuple(f"{whole}." for whole in WHOLE_VALUES))


def parse(key: str, text: str) -> list[Any] | Glob | Interval:
    """The values that `key` is to take, one for each setting."""
    text = text.strip()
    is_text = key in _TEXT_KEYS or (key in (*GROUPS, "metric") and ".py" in text)
    if is_text and not re.match(r"""['"\[]|null$|(glob|choice)\(""", text) and text:
        whole = key == "out" or os.path.isfile(text)  # noqa: PTH113, as Path would raise on a long list
        return [text] if whole else [part.strip() for part in text.split(",")]
    if key.startswith("env.legend"):  # the grammar wants quotes around these
        text = re.sub(r"(?<![^:,\[ ])#(?![^,\]} ])", "'#'", text)
    values = _spaced(key, text) or _by_hydra(key, text)
    if isinstance(values, list) and len(values) == 1 and isinstance(values[0], list):
        return as_values(key, values[0])
    return [values] if key in _LISTS_BY_COMMAS else values


def as_values(key: str, given: list[Any]) -> list[Any]:
    """A list sweeps a key that takes one value."""
    if not given and not takes_list(key):
        raise UserError(f"{key}=[]: give at least one value.")
    return [given] if takes_list(key) else given


@cache
def _parser() -> OverridesParser:
    return OverridesParser.create()


def _by_hydra(key: str, text: str) -> list[Any] | Glob | Interval:
    try:
        override = _parser().parse_override(f"key={text}")
    except HydraException as error:
        if re.search(r"\s[\w.]+=", text):
            raise UserError(
                f"{key}={text}: give each KEY=VALUE as an argument of its own."
            ) from None
        reason = str(error).strip().splitlines()[0].replace("key=", f"{key}=")
        raise UserError(
            f"{key}={text}: cannot read the value ({reason}).\n"
            "Write 0.1, or 0.1,0.5, or range(0.1,1,0.1); put other text in quotes."
        ) from None
    value = override.value()
    if isinstance(value, Glob):
        return value
    if isinstance(value, IntervalSweep):
        for tag in sorted(value.tags - {"log"}):
            raise UserError(f"{key}={text}: no such tag as {tag}. Write tag(log,interval(..)).")
        ends: Any = value.start, value.end
        return Interval(text, ends, "log" in value.tags)
    if isinstance(value, RangeSweep):
        return _range(key, text, value)
    if not override.is_sweep_override():
        return [value]
    return [override._convert_value(item) for item in override.sweep_iterator()]


def _range(key: str, text: str, sweep: RangeSweep) -> list[Any]:
    """In decimal, so that range(0.1,0.4,0.1) is exactly 0.1, 0.2 and 0.3."""
    start, stop, step = (Decimal(str(x)) for x in (sweep.start, sweep.stop, sweep.step))
    if not text.startswith("range") and all(x.is_finite() for x in (start, stop, step)):
        # Hydra reverses a range by moving its ends, in floats.
        start, stop = (round(x, 12 - max(abs(start), abs(stop)).adjusted()) for x in (start, stop))
    finite = all(x.is_finite() for x in (start, stop, step))
    count = _checked_count(key, text, math.ceil((stop - start) / step) if finite and step else 0)
    kind = int if all(isinstance(x, int) for x in (sweep.start, sweep.step)) else float
    return [kind(start + k * step) for k in range(count)]


def _spaced(key: str, text: str) -> list[float] | None:
    if not (match := _SPACED.fullmatch(text)):
        return None
    geometric = match[1] == "geomspace"
    try:
        first, last, number = map(float, match[2].split(","))
        if number % 1 or not math.isfinite(first + last) or (geometric and first * last <= 0):
            raise ValueError
    except ValueError:
        ends = ", with ends of one sign and not 0" * geometric
        raise UserError(f"{key}={text}: write {match[1]}(FIRST,LAST,COUNT){ends}.") from None
    count = _checked_count(key, text, int(number))
    shares = [k / max(count - 1, 1) for k in range(count)]
    if geometric:
        return [float(f"{first * (last / first) ** share:.12g}") for share in shares]
    digits = 12 - math.ceil(math.log10(max(abs(first), abs(last)) or 1))
    return [round(first + (last - first) * share, digits) for share in shares]


def _checked_count(key: str, text: str, count: int) -> int:
    if count < 1:
        raise UserError(f"{key}={text}: that is no values. Check its ends and its step or count.")
    if count > MOST_SETTINGS:
        raise UserError(
            f"{key}={text}: that is {count:,} values. Use fewer:"
            f" a sweep has at most {MOST_SETTINGS:,} settings."
        )
    return count


def render(value: Any) -> str:
    """`value` as it is typed."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, float) and value % 1 == 0 and abs(value) < 1e15:
        return str(int(value))
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_render_item, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(f'{key}:{_render_item(item)}' for key, item in value.items())}}}"
    if isinstance(value, str) and not _BARE.fullmatch(value):
        return "'" + re.sub(r"(\\*)('|\Z)", lambda m: 2 * m[1] + "\\'" * len(m[2]), value) + "'"
    return str(value)


def _render_item(item: Any) -> str:
    return repr(item) if isinstance(item, float) else render(item)
