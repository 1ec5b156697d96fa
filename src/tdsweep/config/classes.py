"""Find the class that a config names: a shipped one, or FILE.py[:NAME]."""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tdsweep.agents import rules
from tdsweep.agents.agent import OF_THE_SETTING, Agent
from tdsweep.agents.policies.policy import Policy
from tdsweep.agents.schedules.schedule import Schedule
from tdsweep.common.component import shipped
from tdsweep.common.errors import UserError, suggest
from tdsweep.common.fields import fields_of
from tdsweep.common.files import read_bytes
from tdsweep.common.keys import GROUPS
from tdsweep.config.user_code import Copy, Original
from tdsweep.numerics import reach
from tdsweep.tasks.task import Task

BASES = {"algo": Agent, "env": Task, "policy": Policy} | dict.fromkeys(GROUPS[3:], Schedule)
PACKAGES = {group: base.__module__.rpartition(".")[0] for group, base in BASES.items()}
CLASS_KEYS = dict.fromkeys(GROUPS, "name") | {"algo": "rule", "env": "kind"}
_NEEDS = {
    Agent: ("learn", "target"),
    Task: ("step", "outcomes", "model"),
    Policy: ("probabilities",),
}


def as_file(text: object) -> tuple[str, str | None] | None:
    """The path and the name of FILE.py[:NAME]."""
    match = re.fullmatch(r"(.*\.py)(?::(\w+))?", str(text))
    return match and (match[1], match[2])


def kind_of_option(group: str, raw: Mapping[str, Any]) -> Any:
    """A user's policy or schedule has a `kind` beside its name."""
    return raw["kind"] if as_file(raw.get("kind")) else raw.get(CLASS_KEYS[group])


def class_in(code: Original | Copy, name: str, group: str) -> Any:
    found = getattr(code.module, name, None)
    if group == "algo" and not inspect.isclass(found):
        return rules.agent_for(found, name, code.name)
    return found


class Found(NamedTuple):
    code: Original | Copy
    attribute: str
    cls: Any


class Classes:
    """Imports each of the user's files once."""

    def __init__(self, folders: Sequence[Path] = (Path(),)) -> None:
        self.folders = folders  # where a file is looked for, and then in its group's folder there
        self.codes: dict[Any, Original | Copy] = {}  # by path
        self.notes: dict[str, None] = {}
        self.named: dict[str, set[str]] = {}  # by group, the files that were chosen by their path

    def read(self, key: str, path: str) -> tuple[Path, bytes]:
        group = key.partition(".")[0]
        folders = (place for folder in self.folders for place in (folder, folder / group))
        places = [folder / Path(path).expanduser() for folder in folders]
        place = next((place for place in places if place.is_file()), places[0])
        try:
            return place, read_bytes(place)
        except ValueError as error:
            if re.fullmatch(r"files/.*_[0-9a-f]{12}\.?\w*", path):
                raise UserError(f"{place} is gone. Restore it from a copy of the sweep.") from None
            raise UserError(f"{key}={path}: {error}") from None

    def code(self, key: str, path: str) -> Original | Copy:
        if path not in self.codes:
            self.codes[path] = Original(self.read(key, path)[0])
        return self.codes[path]

    def imported(self, file: Path) -> Original | Copy:
        """A module that a shipped class imports by its name."""
        return self.codes.setdefault(file.resolve(), Original(file, is_run=False))

    def copy(self, sources: Mapping[str, str]) -> Copy:
        """From a sweep's folder."""
        if (key := tuple(sources.items())) not in self.codes:
            names = (name for name in sources.values() if name.startswith("files/"))
            self.codes[key] = Copy(sources, {name: self.read("", name)[1] for name in names})
        return self.codes[key]  # type: ignore[return-value]

    def find(self, group: str, kind: object, code: Original | Copy | None = None) -> Found | None:
        """None for a shipped class."""
        if not (file := as_file(kind)):
            return None
        code, (path, name), base = code or self.code(group, file[0]), file, BASES[group]
        space = vars(code.module)
        own = [n for n, one in space.items() if inspect.isclass(one) and issubclass(one, base)]
        own = [n for n in own if space[n].__module__ == code.module.__name__] or [
            n for n in own if reach.is_users(space[n])
        ]
        if not name and len(own) > 1:
            raise UserError(
                f"{group}={path} has {', '.join(own)}. Pick one, as in {path}:{own[-1]}"
            )
        name = name or [*own, "target"][0]
        is_rule = group == "algo" and callable(space.get(name)) and not inspect.isclass(space[name])
        if not is_rule and not (inspect.isclass(space.get(name)) and issubclass(space[name], base)):
            fix = suggest(name, own) if own else f"Write class Mine(tdsweep.{base.__name__}) in it."
            for env in (n for n, one in space.items() if hasattr(one, "unwrapped") and n != "Env"):
                fix = f"For a Gymnasium class, write env=gym env.id={path}:{env}"
            raise UserError(f"{group}={kind}: there is no such {base.__name__} in the file. {fix}")
        with code.running():
            _check(cls := class_in(code, name, group), base, f"{code.name}: {name}")
        self.notes |= dict.fromkeys(f"{code.name}: {name} {doubt}" for doubt in _doubts(cls, base))
        return Found(code, name, cls)

    def own_name(self, group: str, kind: str) -> str:
        """Its class's or function's, unless another file of this command has one of that name."""

        def short(one: str) -> str:
            name = self.find(group, one).attribute  # type: ignore[union-attr]
            return Path(one.partition(".py")[0]).name if name == "target" else name

        others = map(short, self.named.get(group, set()) - {kind})
        return kind if short(kind) in (*others, *shipped(PACKAGES[group])) else short(kind)

    def with_defaults(self, group: str, raw: Mapping[str, Any]) -> dict[str, Any]:
        """An option's YAML, with what its class adds: other fields, and a task's suggestions."""
        found = self.find(group, kind := kind_of_option(group, raw))
        if (cls := found.cls if found else shipped(PACKAGES[group]).get(str(kind))) is None:
            return dict(raw)
        filled = {**raw} | {name: raw.get(name, f.default) for name, f in fields_of(cls).items()}
        if group == "env":
            own = {"gamma": cls.gamma, "episodes": cls.episodes, "metric": cls.metric}
            is_count = "steps" not in fields_of(cls) and isinstance(getattr(cls, "steps", ""), int)
            own |= {"steps": cls.steps} if is_count and cls.steps > 0 else {}
            filled["suggested"] = own | (filled.pop("suggested", None) or {})
        for key in OF_THE_SETTING if found and group in ("algo", "policy") else ():
            if (default := filled.pop(key, getattr(cls, key, None))) is not None:
                note = f"{kind} uses the setting's {key}, and not its own {default}. Give {key}=..."
                self.notes[note] = None
        return filled


def _own_methods(cls: Any) -> list[Any]:
    own = (one for one in cls.__mro__ if reach.is_users(one))
    return [f for one in own for f in vars(one).values() if reach.is_own(f)]


def _doubts(cls: Any, base: Any) -> Iterator[str]:
    """What is allowed, but is seldom meant."""
    methods = {method.__name__: method for method in _own_methods(cls)[::-1]}
    ours = next(one for one in cls.__mro__ if not reach.is_users(one))
    used = {
        name for function in reach.reached(methods.values()) for name in reach.names_in(function)
    }
    for name in methods.keys() - used - {*dir(ours)}:
        if not name.startswith(("_", "<", "policy_")) and name not in ("gap", "model_version"):
            ending = " In learn, step.terminated or step.truncated tells that an episode is over."
            yield f"has a method {name}, which nothing calls." + ending * (base is Agent)
    if "setup" in methods and ours.setup is not base.setup and "setup" not in used:
        yield f"does not call super().setup(), which {ours.__name__} needs."
    if ours is Agent and "learn" in methods and not used & {"q", "learn"}:
        yield "never writes self.q, on which the policy acts and greedy games are played."


def _check(cls: Any, base: Any, place: str) -> None:
    methods = _own_methods(cls)
    if any(method.__name__ == "__init__" for method in methods):
        raise UserError(
            f"{place} has an __init__. Call it setup(self), and annotate its parameters."
        )
    needs = _NEEDS.get(base, ("value",))
    if all(getattr(cls, name) is getattr(base, name) for name in needs):
        raise UserError(f"{place} needs a method {' or '.join(needs[:2])}.")
    for name in fields_of(cls).keys() & {"name", "kind", "rule", "suggested"}:
        raise UserError(f"{place} has a field {name}, which configs use. Give it another name.")
    for name in filter(None, (reach.inverts(one, "terminated", "truncated") for one in methods)):
        raise UserError(f"{place} has ~ before {name}, which makes −1 or −2. Write not.")
    for name in ("alpha", "epsilon") if base is Agent else ():
        if any(name in reach.assigned_by(method) for method in methods):
            raise UserError(
                f"{place} sets self.{name}, which is the setting's and follows {name}_schedule."
                " Use that, or give yours another name."
            )
