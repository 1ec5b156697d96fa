"""Turn a composed config into the typed objects that are hashed, run and saved."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass, replace
from typing import Any, Literal

from tdsweep.agents.agent import OF_THE_SETTING
from tdsweep.common.component import behaviour_of, shipped
from tdsweep.common.errors import Unfit, UserError, suggest
from tdsweep.common.fields import MISSING, File, fields_of
from tdsweep.common.keys import GROUPS, key_of
from tdsweep.common.validation import checked, checked_fields
from tdsweep.config import search_path
from tdsweep.config.classes import CLASS_KEYS, PACKAGES, Classes, as_file, kind_of_option
from tdsweep.config.reading import is_users_file
from tdsweep.config.setting import (
    KEYS,
    Execution,
    Job,
    Option,
    Order,
    Scorer,
    Setting,
    unused_keys,
)
from tdsweep.config.user_code import copy_name, quietly
from tdsweep.metrics import METRICS
from tdsweep.metrics.metric import PER_STEP, split_metric

# In place of the keys that a setting leaves out.
_STAND_INS: dict[str, Any] = {"alpha": 1.0, "epsilon": 0.0, "gamma": 1.0, "q_init": 0.0}
_STAND_INS |= {"policy": {"name": "epsilon_greedy"}}
_STAND_INS |= {f"{key}_schedule": {"name": "constant"} for key in ("alpha", "epsilon")}
USUAL_ALPHA, USUAL_STEPS = 0.5, 10_000


def check_early(key: str, values: Sequence[Any]) -> None:
    """A look at the plain values of one key, before anything slow is done."""
    for value in values if key in KEYS and not is_dataclass(KEYS[key].kind) else ():
        if key == "alpha" and isinstance(value, int | float) and value > 1:  # some agents allow it
            continue
        if value is None or isinstance(value, int | float):
            checked(key, value, KEYS[key].kind)


def _suggested(values: Mapping[str, Any], of_task: Mapping[str, Any], typed: set[str]) -> dict:
    """What the agent and the task suggest for the keys that are still at their defaults."""
    of_agent, env, changes = values["algo"].cls.suggests, values["env"], {}
    for key, usual in (("alpha", USUAL_ALPHA), ("gamma", 1.0)):
        if key in of_agent and key not in typed and values[key] == usual:
            changes[key] = of_agent[key]
    is_continuing = env.values.get("continuing", env.cls.continuing)
    wants_episodes = "episodes" in typed or values["episodes"] != of_task["episodes"]
    if is_continuing and (
        "env.max_steps" in typed or ("episodes" in typed and not values["steps"])
    ):
        key = min(typed & {"episodes", "env.max_steps"})
        raise Unfit(f"{key}: env={env.name} is continuing, and has no episodes. Give steps=N.")
    if not values["steps"] and (is_continuing or not wants_episodes):
        changes["steps"] = of_task.get("steps") or (USUAL_STEPS if is_continuing else None)
    if is_continuing and values["gamma"] == 1 and "gamma" not in typed:
        changes["gamma"] = 0.99
    return changes


class Validator:
    """Checks the jobs of one sweep, reading each of the user's files once."""

    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self._checked: dict[tuple[str, str], Any] = {}

    def job(
        self,
        raw: Mapping[str, Any],
        overrides: Sequence[str],
        label: str = "",
        grid: str | None = None,
    ) -> Job:
        for key in raw.keys() - KEYS.keys():
            raise UserError(f"{key}={raw[key]}: no such key. {suggest(key, KEYS)}")
        alpha, most = raw.get("alpha"), self.value("algo", raw).cls.highest_alpha
        is_large = isinstance(alpha, int | float) and 1 < alpha <= most
        values = self._values(Setting, {**raw, "alpha": 1} if is_large else raw)
        values["alpha"] = float(raw["alpha"]) if is_large else values["alpha"]
        if isinstance(raw["env"], dict) and "suggested" in raw["env"]:  # a saved one is complete
            values |= _suggested(values, raw["env"]["suggested"], set(map(key_of, overrides)))
        if values["steps"]:
            values["episodes"] = None
        elif not values["episodes"]:
            raise UserError("episodes=null: give a number of episodes, or a number of steps=.")
        unused = unused_keys(algo := values["algo"], values["policy"], values["alpha"])
        values |= {key: self.value(key, _STAND_INS) for key in unused}
        if values["alpha"] is None and algo.cls.suggests.get("alpha", ...) is not None:
            raise UserError(f"alpha=null: algo={algo.name} needs a number from 0 to 1.")
        rest: dict[str, Any] = {"grid": grid, "overrides": list(overrides), "label": label}
        rest["metric"], rest["scorers"] = self._metric(raw.get("metric"))
        order, judge = self._values(Order, raw), METRICS.get(split_metric(rest["metric"] or "")[0])
        if judge and judge.needs in PER_STEP:
            order["record"] = replace(order["record"], per_step=True)
        return Job(**order, setting=Setting(**values), **rest)

    def saved_job(self, config: Mapping[str, Any], label: str) -> Job:
        """The job that a saved config.yaml describes, for the present code."""
        raw: dict[str, Any] = {
            key: value for key, value in (_STAND_INS | dict(config)).items() if key in KEYS
        }
        for group in GROUPS:
            # Format 1 copied no data, so its rules read theirs where it lies.
            if (sources := config.get("sources", {}).get(group)) and config["format"] > 1:
                raw[group] = self._saved_option(group, raw[group], sources)
        job = self.job(raw, config["overrides"], label, config["grid"])
        return replace(job, fresh=config["fresh"], scorers=self.saved_scorers(config))

    def saved_scorers(self, config: Mapping[str, Any]) -> tuple[Scorer, ...]:
        saved = config.get("scorers", {}).items()
        return tuple(Scorer(name, self.classes.copy(one["sources"])) for name, one in saved)

    def _metric(self, given: Any) -> tuple[str | None, tuple[Scorer, ...]]:
        """FILE.py[:FUNCTION] goes by the name of its function."""
        text = self.value("metric", {"metric": given})
        if not (file := as_file(bare := split_metric(text or "")[0])):
            return text, ()
        space = vars((code := self.classes.code("metric", file[0])).module)
        own = [n for n, f in space.items() if inspect.isfunction(f) and f.__globals__ is space]
        public = [name for name in own if not name.startswith("_")]
        if (name := file[1] or (public[0] if len(public) == 1 else "")) not in own:
            fix = suggest(name, own) if own else "Write def score(run) in it."
            raise UserError(f"metric={text}: name a function, as in {file[0]}:NAME. {fix}")
        return text.removesuffix(bare) + name, (Scorer(name, code),)

    def _saved_option(self, group: str, raw: dict[str, Any], sources: dict[str, str]) -> Option:
        if (memo := (group, repr((raw, sources)))) not in self._checked:
            self._checked[memo] = self._option(group, raw, self.classes.copy(sources))
        return self._checked[memo]

    def execution(self, raw: Mapping[str, Any]) -> Execution:
        return Execution(**self._values(Execution, raw))

    def _values(self, cls: type, raw: Mapping[str, Any]) -> dict[str, Any]:
        return {key: self.value(key, raw) for key in fields_of(cls)}

    def value(self, key: str, raw: Mapping[str, Any]) -> Any:
        value, kind = raw.get(key, MISSING), KEYS[key].kind
        if isinstance(value, Option):
            return value
        if (memo := (key, repr(value))) not in self._checked:
            if not hasattr(kind, "__dataclass_fields__"):
                clean = checked(key, value, kind)
            elif key in GROUPS:
                clean = self._option(key, checked(key, value, dict))
            else:
                given = checked(key, value, dict)
                clean = kind(**checked_fields(f"{key}.", given, fields_of(kind)))
            self._checked[memo] = clean
        return self._checked[memo]

    def _option(self, group: str, raw: dict[str, Any], code: Any = None) -> Option:
        class_key = CLASS_KEYS[group]
        name = checked(f"{group}.name", raw.get("name", MISSING), str)
        kind = checked(f"{group}.{class_key}", kind_of_option(group, raw) or MISSING, str)
        if found := self.classes.find(group, kind, code):
            if not code and (
                as_file(name) or (search_path.SHIPPED / f"conf/{group}/{name}.yaml").exists()
            ):
                name = self.classes.own_name(group, kind)
            code, kind = found.code, f"{kind.rpartition('.py')[0]}.py:{found.attribute}"
            raw = {
                key: raw[key]
                for key in raw
                if key not in ("kind", *OF_THE_SETTING) or key in fields_of(found.cls)
            }
        else:
            kind = self._shipped_kind(group, kind)
        files: dict[str, File] = {}
        option = Option(group, name, kind, {}, files, code)
        cls, fields = option.cls, dict(fields_of(option.cls))
        given = {
            key: value for key, value in raw.items() if key not in ("name", class_key, "suggested")
        }
        for key, field in fields.items():
            if found and given.get(key, field.default) == MISSING:
                raise UserError(
                    f"{group}.{key} has no value."
                    f" Give {group}.{key}=..., or a default in {code.name}."
                )
            if field.kind is File:
                path = checked(f"{group}.{key}", given.get(key, field.default), str)
                place, content = self.classes.read(f"{group}.{key}", path)
                given[key], fields[key] = copy_name(place, content), field._replace(kind=str)
                files[given[key]] = File(place.name, content)
        given = cls.given({key: field.default for key, field in fields.items()} | given)
        option = replace(option, values=checked_fields(f"{group}.", given, fields))
        if not code and (file := option.make().imported_file()) and is_users_file(str(file)):
            option = replace(option, code=self.classes.imported(file))
        with quietly(), option.running():
            values = option.make().saved(dict(option.values))
        if values.get("continuing", getattr(cls, "continuing", False)) and group == "env":
            values.pop("max_steps")
        # A class that only changes defaults is saved as the one whose methods it has.
        if not found and values.keys() <= fields_of(plain := behaviour_of(cls)).keys():
            kind = next((k for k, one in shipped(PACKAGES[group]).items() if one is plain), kind)
        return replace(option, kind=kind, values=values)

    def _shipped_kind(self, group: str, kind: str) -> str:
        ours = tuple(shipped(PACKAGES[group]))
        if group == "algo" and kind not in ours:
            raise UserError(
                f"algo.rule={kind}: no such rule. For your own, write FILE.py:NAME."
                f" {suggest(kind, ours)}"
            )
        return checked(f"{group}.{CLASS_KEYS[group]}", kind, Literal[ours])
