"""The folders behind a sweep: what was asked of each, and which of its entries are to be shown."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tdsweep.analysis.filters import Where, check_keys, keep, listed
from tdsweep.analysis.parts import NULL, Known, Part, read_parts
from tdsweep.common.errors import UserError
from tdsweep.common.keys import question
from tdsweep.common.sources import digest
from tdsweep.store.folder import SETTINGS, Filters, Folder, check_sweep
from tdsweep.store.outputs import locate
from tdsweep.store.plans import SavedPlan, standing


@dataclass(eq=False)
class Source:
    folder: Folder
    filters: Filters
    plans: list[SavedPlan] = field(default_factory=list)
    runs: dict[str, int] = field(default_factory=dict)  # that it holds, by identity
    of_format_1: int = 0  # how many entries
    superseded: list[Part] = field(default_factory=list)  # by a later version of what they ran
    edited: list[str] = field(default_factory=list)  # the names of that
    damaged: dict[str, list[str]] = field(default_factory=dict)  # by section

    def read_plans(self) -> None:
        self.plans = self.folder.plans()
        for wanted in (listed(where["plan"]) for where in self.filters if "plan" in where):
            there = {str(plan.number): plan for plan in self.plans}
            for number in set(map(str, wanted)) - there.keys():
                raise UserError(f"plan={number}: {self.folder.path} has plans {', '.join(there)}.")
            self.plans = [plan for number, plan in there.items() if number in map(str, wanted)]

    def read(self, section: str, known: Known | None = None) -> list[Part]:
        """A part for each grid that has an entry. The last plan that names its grids decides."""
        parts, self.damaged[section] = read_parts(self.folder.entries(section), known)
        numbers, grids = dict[str, int](), defaultdict[str, dict](dict)
        first = next((plan.number for plan in self.plans if not plan.settings), 0)
        for part in parts:
            numbers |= {part.identity: first} if part.entry.is_format_1 and first == 1 else {}
            if part.config["grid"] != NULL:
                grids[part.identity][part.config["grid"]] = None
        is_mixed, labels = len({plan.experiment for plan in self.plans} - {""}) > 1, {}
        for plan in self.plans:
            named = defaultdict[str, dict](dict)
            for identity, _, grid in plan.settings:
                numbers[identity] = plan.number
                if grid is not None:
                    named[identity][grid] = None
                elif plan.experiment and is_mixed:
                    labels[identity] = Path(plan.experiment).stem
            grids |= named
        if any("plan" in where for where in self.filters):
            parts = [part for part in parts if part.identity in numbers]
        conditions = {id(part.conditions): part.conditions for part in parts}  # which parts share
        ask = cache(lambda shared, grid: question({**conditions[shared], "grid": grid}))
        return [
            part.within(
                grid,
                numbers.get(part.identity, 0),
                grid or labels.get(part.identity),
                ask(id(part.conditions), grid),
            )
            for part in parts
            for grid in grids.get(part.identity) or [None]
        ]

    def current(self, known: Known | None) -> list[Part]:
        """Of each thing that was edited or revised, the version that was last asked for."""
        parts = self._with_searches(self.read(SETTINGS, known))
        self.of_format_1 = len({part.entry for part in parts if part.entry.is_format_1})
        latest: dict[tuple[str, str], tuple[int, set[str]]] = {}
        for part in sorted(parts, key=lambda part: -part.plan):
            runs = part.runs if part.error is None else part.config["seeds"]
            self.runs[part.identity] = max(self.runs.get(part.identity, 0), runs)
            for thing, version in part.versions.items():
                plan, seen = latest.setdefault(thing, (part.plan, set()))
                if plan == part.plan:
                    seen.add(version)
        kept, edited = list[Part](), dict[str, None]()
        for part in parts:
            older = [thing[1] for thing, v in part.versions.items() if v not in latest[thing][1]]
            (self.superseded if older else kept).append(part)
            edited |= dict.fromkeys(older)
        self.edited = list(edited)
        return kept

    def _with_searches(self, parts: list[Part]) -> list[Part]:
        """Without the winners of searches that have since gone on."""
        searches = self.folder.searches().values()
        winners = {search.winner: search for search in searches}
        asked = {row[0] for plan in self.plans if not plan.searches for row in plan.settings}
        retired = {one for search in searches for one in search.retired} - winners.keys() - asked
        for part in parts:
            part.search = winners.get(part.identity)
        return [part for part in parts if part.identity not in retired]

    @property
    def asked(self) -> list[SavedPlan]:
        """The plans that still stand, less those about an earlier version of something."""
        past = {part.plan for part in self.superseded}
        return [plan for plan in standing(self.plans) if plan.number not in past]

    def missing(self, plan: SavedPlan) -> int:
        """How many of its settings lack runs."""
        if not plan.settings:
            return max(plan.planned - self.of_format_1, 0)
        return sum(self.runs.get(identity, 0) < runs for identity, runs, _ in plan.settings)


@dataclass
class Sources:
    each: list[Source]
    paths: list[Path]  # as they were given
    where: Where = field(default_factory=dict)  # the filters that hold for all
    metric: str | None = None  # one that was asked for in place of the folders' own
    apart: tuple[str, ...] = ()  # further keys whose values keep entries from being pooled
    algorithms: list[str] = field(default_factory=list)
    confirmations: dict = field(default_factory=dict)  # settings, by signature
    filtered_out: dict[tuple[str, str], list[Part]] = field(default_factory=dict)
    _shown: dict[tuple[str, str], set[str]] = field(default_factory=dict)  # each thing's versions

    @classmethod
    def of(cls, paths: Iterable[str | Path], where: Where) -> "Sources":
        """A merged or filtered report stands for its own sources."""
        folders = list({p.resolve(): Folder(p) for p in map(locate, paths)}.values())
        each, metrics = [], []
        for folder in folders:
            inner, metric = folder.view() or ([(folder, [])], None)
            for source, filters in inner:
                if source != folder and not source.is_sweep:
                    raise UserError(
                        f"{folder.path} is a report of {source.path}, which is gone. Put it back."
                    )
                check_sweep(source)
                each.append(Source(source, filters))
            metrics.append(metric)
        shared = [one for one in each[0].filters if all(one in s.filters for s in each)]
        return cls(
            each,
            [folder.path for folder in folders],
            {k: v for one in (*shared, where) for k, v in one.items()},
            metrics[0],
        )

    @property
    def path(self) -> Path:
        return self.paths[0]

    @property
    def folders(self) -> list[Folder]:
        return [source.folder for source in self.each]

    @property
    def filtered(self) -> list[tuple[Folder, Filters]]:
        return [(source.folder, source.filters) for source in self.each]

    @property
    def plans(self) -> list[SavedPlan]:
        """Those that no later one has replaced."""
        return [plan for source in self.each for plan in standing(source.plans)]

    def settings(self, where: Where, known: Known | None) -> list[Part]:
        """The parts that pass `where`, and the filters of the reports that they came through."""
        every, parts = [], []
        for source in self.each:
            earlier, source.filters = source.filters, [*source.filters, *[where] * bool(where)]
            source.read_plans()
            every += (own := source.current(known))
            for one in earlier:
                try:
                    own = _kept(own, one)
                except UserError:  # it was meant for another folder of that report
                    own = own if all(key not in p.config for p in own for key in one) else []
            parts += own
        if not every:
            words = shlex.join(
                [*(self.plans or [SavedPlan(["..."])])[-1].command, f"out={self.path}"]
            )
            raise UserError(
                f"{self.path} holds no finished setting."
                f" To go on from the runs that it has:\n  tdsweep {words}"
            )
        check_keys(where.keys() - {"plan"}, (part.config for part in parts))
        parts = _kept(parts, where)
        for part in set(every) - set(parts):
            self.filtered_out.setdefault((part.question, part.config["algo"]), []).append(part)
        for thing, version in {item for part in parts for item in part.versions.items()}:
            self._shown.setdefault(thing, set()).add(version)
        actions = {part.config.get("record.start_action", NULL) for part in parts} - {NULL}
        self.apart = ("record.start_action",) * (len(actions) > 1)
        return list(self._with_versions(parts))

    def read(self, section: str) -> list[Part]:
        """Of what belongs to the settings, such as their confirmations."""
        parts = (part for source in self.each for part in source.read(section))
        fitting = (
            p for p in parts if all(self._shown.get(t, {v}) >= {v} for t, v in p.versions.items())
        )
        return list(self._with_versions(fitting))

    def _with_versions(self, parts: Iterable[Part]) -> Iterator[Part]:
        """Where two versions of one thing are shown, as in a merge, a key tells them apart."""
        for part in parts:
            own = defaultdict(list)
            for thing, version in part.versions.items():
                if len(self._shown.get(thing, ())) > 1 and not version.startswith(("[", "files/")):
                    own[f"{thing[0]}.version"].append(version)
            if own:
                part.config = part.config | {key: _short(found) for key, found in own.items()}
            yield part


def _short(versions: Sequence[str]) -> str:
    return versions[0][:6] if len(versions) == 1 else digest(repr(versions).encode())[:6]


def _kept(parts: list[Part], where: Where) -> list[Part]:
    keys = {key: value for key, value in where.items() if key != "plan"}
    return keep(parts, keys, lambda part, key: (part.config.get(key), part.typed(key)))
