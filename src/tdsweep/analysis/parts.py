"""Saved entries, read as far as the statistics need them."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tdsweep.common.component import revision_of, shipped
from tdsweep.common.keys import CONDITIONS, by_key, flatten
from tdsweep.config.classes import CLASS_KEYS, PACKAGES
from tdsweep.config.setting import LOOP_REVISIONS
from tdsweep.metrics import METRICS
from tdsweep.metrics.metric import OWN, Metric, own_metrics
from tdsweep.store.entries import Arrays, Damaged, Entry
from tdsweep.store.identities import identity, versions, without_copy
from tdsweep.store.searches import SavedSearch
from tdsweep.store.upgrades import outdated, upgraded_arrays

PER_RUN = (*METRICS, "steps", "diverged")
EXACT = ("optimum", "best_epsilon_greedy", "optimal_epsilon_greedy", "exact_start_value")
SMALL = frozenset((*PER_RUN, *EXACT, "beta", "length_direction", OWN))
NULL = "null"  # a key that is set to nothing; None stands for a key that a setting lacks

Known = dict[Path, tuple[dict[str, Any], Arrays]]  # by entry, its config and small arrays
_NOT_KEYS = ("overrides", "revisions", "sources", "scorers", "format")


def small(arrays: Arrays) -> Arrays:
    """Those that the statistics need."""
    return {name: arrays[name] for name in arrays.keys() & {*SMALL, *own_metrics(arrays)}}


class Content(str):
    """A list, a mapping or a file's name as JSON: hashable, but too long for a label."""


@dataclass(eq=False, slots=True)
class Part:
    """One entry: the runs of one setting from one `seed`, as one grid has them."""

    entry: Entry
    identity: str
    config: dict[str, Any]  # flat, with hashable values
    overrides: list[str]
    arrays: Arrays
    error: str | None = None
    conditions: Mapping[str, Any] = field(default_factory=dict)  # from which its question follows
    versions: Mapping[tuple[str, str], str] = field(default_factory=dict)  # of what can be edited
    stale: Sequence[str] = ()  # the names of its parts that have been revised since
    outdated: str | None = None  # why, if an earlier version defined some of its numbers otherwise
    plan: int = 0  # the number of the last one that asked for it
    grid: str | None = None
    question: str = ""
    search: SavedSearch | None = None  # of which it is the winner
    runs: int = field(init=False)

    def __post_init__(self) -> None:
        self.runs = len(next((self.arrays[name] for name in PER_RUN if name in self.arrays), ()))

    @property
    def home(self) -> Path:
        """The sweep's folder."""
        return self.entry.path.parents[1]

    @property
    def metrics(self) -> Mapping[str, Metric]:
        return METRICS | own_metrics(self.arrays) if OWN in self.arrays else METRICS

    def typed(self, key: str) -> str | None:
        """The value of `key` as the user wrote it, if they did."""
        return by_key(self.overrides).get(key)

    def within(self, grid: str | None, plan: int, label: str | None, question: str) -> "Part":
        config = self.config
        config = config if freeze(label) == config["grid"] else config | {"grid": freeze(label)}
        return replace(self, config=config, plan=plan, grid=grid, question=question)


def read_parts(entries: Iterable[Entry], known: Known | None) -> tuple[list[Part], list[str]]:
    """The entries that can be read, and what is wrong with each of the others."""
    parts, damaged, shared = [], [], dict[str, Any]()
    for entry in entries:
        try:
            parts.append(_read(entry, known, lambda value: shared.setdefault(repr(value), value)))
        except Damaged as damage:
            damaged.append(str(damage))
    return parts, damaged


def _read(entry: Entry, known: Known | None, share: Callable[[Any], Any]) -> Part:
    error = fault = None
    if known and entry.path in known:
        config, arrays = known[entry.path]
    else:
        config, error = entry.config(), entry.error()
        arrays = entry.arrays(SMALL) if error is None else {}
        arrays |= entry.arrays(own_metrics(arrays)) if OWN in arrays else {}
        fault, arrays = outdated(config, arrays), upgraded_arrays(config, arrays)
        if known is not None and not (error or fault):
            known[entry.path] = config, arrays
    own = {key: value for key, value in config.items() if key not in _NOT_KEYS}
    own |= {group: without_copy(own[group]) for group in config.get("sources", ())}
    flat = {sys.intern(key): freeze(value) for key, value in flatten(own).items()}
    name = identity(config) if entry.is_format_1 else entry.identity
    conditions = share({key: own.get(key) for key in CONDITIONS})
    edited = share(versions(config))
    stale = [name for (key, name), then in edited.items() if _is_revised(config, key, then)]
    return Part(
        entry, name, flat, config["overrides"], arrays, error, conditions, edited, stale, fault
    )


def _is_revised(config: Mapping[str, Any], key: str, version: str) -> bool:
    then = config["revisions"].get(key)
    if not isinstance(then, int) or str(then) != version:
        return False
    if key in LOOP_REVISIONS:
        return then < LOOP_REVISIONS[key]
    cls = shipped(PACKAGES[key]).get(config[key].get(CLASS_KEYS[key]))
    return cls is not None and then < revision_of(cls)


def freeze(value: Any) -> Any:
    """A config value in a form that can key a dict."""
    if value is None:
        return NULL
    if isinstance(value, (int, float)):
        return value
    if isinstance(value, list | tuple | dict) or str(value).startswith("files/"):
        return Content(json.dumps(value, sort_keys=True, ensure_ascii=False))
    return sys.intern(value) if isinstance(value, str) else value
