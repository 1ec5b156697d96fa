"""A config once it is checked: frozen objects whose annotations say what each key may be.

The defaults of these keys are in conf/config.yaml, and those of a class's keys are in the class.
"""

import json
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

from tdsweep.common.component import revision_of, shipped
from tdsweep.common.fields import Field, File, Hint, Parse, Range, Share, fields_of
from tdsweep.common.keys import GROUPS, question
from tdsweep.common.sources import digest
from tdsweep.config.classes import CLASS_KEYS, PACKAGES, as_file, class_in
from tdsweep.config.user_code import Copy, Original
from tdsweep.store.identities import FORMAT, identity, inputs

# Like a class's, each goes up when its numbers change: the loop's, and a budget of steps'.
LOOP_REVISIONS = {"loop": 1, "steps": 2}

Count = Annotated[int, Range(1, 10**9), Hint("a whole number of 1 or more")]
Formats = list[Literal["png", "svg", "pdf"]]


def _not_zero(value: Any) -> Any:
    if str(value) == "0":
        raise ValueError("use a number of workers, or -1 for one on each core.")
    return value


Workers = Annotated[int, Range(-1024, 1024), Parse(_not_zero)]


@dataclass(frozen=True, eq=False)
class Option:
    """What is chosen in a group: a class, with a value for each of its fields."""

    group: str
    name: str
    kind: str  # a shipped class's module, or COPY.py:NAME
    values: Mapping[str, Any]
    files: Mapping[str, File]  # by the names that `values` uses
    code: Original | Copy | None = None  # the user's

    @cached_property
    def config(self) -> dict[str, Any]:
        key = "kind" if self.code and self.group != "algo" else CLASS_KEYS[self.group]
        return {"name": self.name, key: self.kind, **self.values}

    @cached_property
    def _text(self) -> str:
        code = self.code.sources if isinstance(self.code, Copy) else id(self.code)
        return json.dumps([self.config, code if self.code else None], sort_keys=True)

    def __hash__(self) -> int:
        return hash(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Option) and self._text == other._text

    @property
    def cls(self) -> Any:
        if self.code is None or not as_file(self.kind):
            return shipped(PACKAGES[self.group])[self.kind]
        return class_in(self.code, self.kind.rpartition(":")[2], self.group)

    @cached_property
    def revision(self) -> int | str:
        """Of a user's code, its fingerprint and how often what it inherits was revised."""
        number = revision_of(self.cls)
        if not isinstance(self.code, Copy):
            return number
        _, name = as_file(self.kind) or (None, None)
        return self.code.fingerprint(name) + f".{number}" * (number > 1)

    def running(self) -> AbstractContextManager[set[str]]:
        """For calling its methods as plain Python."""
        return self.code.running() if self.code else nullcontext(set())

    def make(self, *arguments: Any) -> Any:
        files = (name for name, field in fields_of(self.cls).items() if field.kind is File)
        given = {name: self.files[self.values[name]] for name in files}
        return self.cls(*arguments, **{**self.values, **given})

    def built(self, *arguments: Any) -> Any:
        with self.running():
            component = self.make(*arguments)
            component.setup()
            return component


def unused_keys(algo: Option, policy: Option, alpha: float | None) -> set[str]:
    """They are left out of a setting, so that it runs once whatever their values."""
    keys = {*algo.cls.ignores}
    if "policy" in keys or not policy.cls.uses_epsilon:
        keys |= {"epsilon", "epsilon_schedule"}
    return keys | ({"alpha_schedule"} if "alpha" in keys or alpha is None else set())


@dataclass(frozen=True, eq=False)
class Setting:
    """The values that decide how a run behaves."""

    algo: Option
    env: Option
    policy: Option
    epsilon_schedule: Option
    alpha_schedule: Option
    alpha: Annotated[float, Range(0, 1, search=(0.01, 1), log=True)] | None
    epsilon: Annotated[float, Range(0, 1, search=(0.001, 0.5), log=True)]
    gamma: Annotated[float, Range(0, 1, search=(0.8, 1))]
    q_init: Annotated[float, Range(-1e15, 1e15)]
    episodes: Annotated[int, Range(1, 10**12)] | None
    steps: Annotated[int, Range(1, 10**15)] | None

    @cached_property
    def unused(self) -> set[str]:
        return unused_keys(self.algo, self.policy, self.alpha)

    @property
    def options(self) -> dict[str, Option]:
        return {group: getattr(self, group) for group in GROUPS if group not in self.unused}

    def having(self, **values: Any) -> "Setting":
        return replace(self, **values)

    @property
    def revisions(self) -> dict[str, int | str]:
        own = {group: option.revision for group, option in self.options.items()}
        return own | {key: n for key, n in LOOP_REVISIONS.items() if key != "steps" or self.steps}


@dataclass(frozen=True)
class Eval:
    episodes: Annotated[int, Range(0, 1_000_000)] | None
    max_steps: Count | None
    every: Count | None = None


@dataclass(frozen=True)
class Record:
    runs: Count | Literal["all"]
    points: Count | Literal["all"]
    fine_points: Count | Literal["all"]
    tables: Count | Literal["all", "auto"]
    start_value: bool
    start_action: Annotated[int, Range(0, 1000)] | None
    per_step: bool = False


@dataclass(frozen=True, eq=False)
class Order:
    """How many runs are wanted of a setting, and what is kept of them."""

    seeds: Annotated[int, Range(1, 10_000_000)]
    seed: Annotated[int, Range(0, 10**15)]
    eval: Eval
    record: Record
    blend: list[Share]


@dataclass(frozen=True)
class Backend:
    name: Literal["local", "dask"]
    address: str | None


@dataclass(frozen=True)
class Search:
    runs: Annotated[int, Range(20, 10_000_000)] = 4000
    method: Literal["racing", "random"] = "racing"
    all: bool = False


@dataclass(frozen=True)
class Verdict:
    margin: Annotated[float, Range(0, 10, above=True)] = 0.1
    most_runs: Annotated[int, Range(20, 10_000_000)] = 10_000


@dataclass(frozen=True)
class Execution:
    """The keys that change no run."""

    metric: str | None
    formats: Formats
    out: str | None
    n_jobs: Workers
    backend: Backend
    shards: Annotated[int, Range(1, 10_000)]
    confirm: bool | Annotated[int, Range(2, 10_000_000)] | Literal["auto"]
    fail_fast: bool
    dry_run: bool
    search: Search = Search()
    verdict: Verdict = Verdict()


KEYS: dict[str, Field] = fields_of(Setting) | fields_of(Order) | fields_of(Execution)


class Scorer(NamedTuple):
    """A user's function that is a metric."""

    name: str
    code: Original | Copy

    @property
    def config(self) -> dict[str, Any]:
        if not isinstance(self.code, Copy):
            return {}
        data = inputs({"sources": {"": self.code.sources}}, "")
        revision = digest(repr((self.code.fingerprint(self.name), data)).encode())
        return {"revision": revision, "sources": self.code.sources}


@dataclass(frozen=True, eq=False)
class Job(Order):
    """A setting with its order. It fills one folder."""

    setting: Setting
    grid: str | None
    overrides: list[str]  # which ask for it alone
    label: str  # for its folder
    metric: str | None = None  # which is to judge it
    scorers: tuple[Scorer, ...] = ()
    modes: tuple[tuple[str, int], ...] = ()  # by group, how the user's code has to be run
    is_trial: bool = False  # of a search, which wants nothing but its scores
    fresh: bool = False  # whether it draws from streams that no seed reaches

    @cached_property
    def config(self) -> dict[str, Any]:
        """As it is saved."""
        used = (key for key in fields_of(Setting) if key not in self.setting.unused)
        config = {key: getattr(self.setting, key) for key in used}
        config = {key: value.config if key in GROUPS else value for key, value in config.items()}
        order = {"seeds": self.seeds, "seed": self.seed, "eval": vars(self.eval)}
        order |= {"record": vars(self.record), "blend": self.blend, "grid": self.grid}
        codes = {group: option.code for group, option in self.setting.options.items()}
        sources = {group: code.sources for group, code in codes.items() if isinstance(code, Copy)}
        order |= {"fresh": self.fresh, "overrides": self.overrides}
        order |= {"sources": sources} if sources else {}
        order |= {"scorers": {one.name: one.config for one in self.scorers}} if self.scorers else {}
        return config | order | {"revisions": self.setting.revisions, "format": FORMAT}

    @cached_property
    def identity(self) -> str:
        return identity(self.config)

    @cached_property
    def question(self) -> str:
        return question(self.config)

    @property
    def codes(self) -> list[Original | Copy]:
        owners: list[Any] = [*self.setting.options.values(), *self.scorers]
        return list(dict.fromkeys(one.code for one in owners if one.code))

    @property
    def files(self) -> dict[str, bytes]:
        """The user's, by their names in a sweep's folder."""
        options = self.setting.options.values()
        files = {name: file.content for option in options for name, file in option.files.items()}
        copies = (code.files for code in self.codes if isinstance(code, Copy))
        return files | {name: content for own in copies for name, content in own.items()}

    def afresh(self) -> "Job":
        return replace(self, fresh=True)
