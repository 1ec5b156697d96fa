"""What each config key means to a study."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import Any

GROUPS = ("algo", "env", "policy", "epsilon_schedule", "alpha_schedule")
# Keys whose value is a mapping that belongs to somebody else, and so is not a set of our keys.
WHOLE_VALUES = ("env.kwargs", "env.legend")
_NAMES = {f"{group}.name": group for group in (*GROUPS, "backend")}


class Kind(Enum):
    PARAMETER = "tuned: the best value wins"
    CONDITION = "changes the question: winners are per condition"
    REPLICATION = "adds runs, which are pooled"
    RECORDING = "changes what is saved, but no run"
    EXECUTION = "changes no number and cannot be swept"


CONDITIONS = ("env", "episodes", "steps", "eval", "grid")
_KINDS = {
    Kind.CONDITION: (*CONDITIONS, "loop"),
    Kind.REPLICATION: ("seed", "seeds"),
    Kind.RECORDING: ("record", "blend"),
    Kind.EXECUTION: (
        *("n_jobs", "out", "metric", "formats", "confirm", "backend", "fail_fast", "dry_run"),
        *("shards", "hydra", "search", "verdict"),
    ),
}
_KIND_OF_ROOT = {root: kind for kind, roots in _KINDS.items() for root in roots}


def kind_of(key: str) -> Kind:
    if key.rstrip(".0123456789") in ("env.bins", "env.bounds", "env.bin_integers"):
        return Kind.PARAMETER
    if key == "eval.every":
        return Kind.RECORDING
    return _KIND_OF_ROOT.get(key.partition(".")[0], Kind.PARAMETER)


def leaves(
    config: Mapping[Any, Any], whole: Sequence[str] = WHOLE_VALUES, prefix: str = ""
) -> dict[str, Any]:
    """Values by dotted key. Mappings under the keys `whole` stay as they are."""
    flat = {}
    for name, value in config.items():
        key = f"{prefix}{name}"
        if isinstance(value, dict) and key not in whole:
            flat.update(leaves(value, whole, f"{key}."))
        else:
            flat[key] = value
    return flat


def as_typed(key: str) -> str:
    """To name a group's option is to choose it: `algo.name` is `algo`."""
    return _NAMES.get(key, key)


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+")


def by_key(overrides: Iterable[str]) -> dict[str, str]:
    """Each KEY=VALUE's value, as it was typed."""
    return {key_of(override): override.partition("=")[2] for override in overrides}


def flatten(config: Mapping[Any, Any], whole: Sequence[str] = WHOLE_VALUES) -> dict[str, Any]:
    """Values by key as it is typed: {"algo": {"name": "x", "n": 2}} gives algo and algo.n."""
    return {as_typed(key): value for key, value in leaves(config, whole).items()}


def deciding_games(config: Mapping[str, Any]) -> dict[str, Any] | None:
    return config.get("eval") and {k: v for k, v in config["eval"].items() if k != "every"}


def question(config: Mapping[str, Any]) -> str:
    """A hash of a setting's conditions. Settings that share it are judged by one metric."""
    env = {k: v for k, v in config["env"].items() if kind_of(f"env.{k}") is Kind.CONDITION}
    if ".py:" in env["kind"]:  # an edit to a user's task asks the same question
        env["kind"] = env["kind"].rpartition(":")[2]
    rest = [deciding_games(config) if key == "eval" else config.get(key) for key in CONDITIONS[1:]]
    return hashlib.sha256(json.dumps([env, rest], sort_keys=True).encode()).hexdigest()[:16]
