"""What each config key means to a study."""

from collections.abc import Mapping
from enum import Enum
from typing import Any

GROUPS = ("algo", "env", "policy", "epsilon_schedule", "alpha_schedule")
# Keys whose value is a mapping that belongs to somebody else, and so is not a set of our keys.
WHOLE_VALUES = ("env.kwargs",)


class Kind(Enum):
    PARAMETER = "tuned: the best value wins"
    CONDITION = "changes the question: winners are per condition"
    REPLICATION = "adds runs, which are pooled"
    RECORDING = "changes what is saved, but no run"
    EXECUTION = "changes no number and cannot be swept"


_KINDS = {
    Kind.CONDITION: ("env", "episodes", "steps", "eval", "grid"),
    Kind.REPLICATION: ("seed", "seeds"),
    Kind.RECORDING: ("record", "blend"),
    Kind.EXECUTION: (
        *("n_jobs", "out", "metric", "formats", "confirm", "backend", "fail_fast", "dry_run"),
        *("shards", "hydra"),
    ),
}
_KIND_OF_ROOT = {root: kind for kind, roots in _KINDS.items() for root in roots}


def kind_of(key: str) -> Kind:
    if key in ("env.bins", "env.bounds"):
        return Kind.PARAMETER
    return _KIND_OF_ROOT.get(key.partition(".")[0], Kind.PARAMETER)


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Values by key as it is typed: {"algo": {"name": "x", "n": 2}} gives algo and algo.n."""
    flat = {}
    for name, value in config.items():
        key = f"{prefix}{name}"
        if isinstance(value, dict) and key not in WHOLE_VALUES:
            flat.update(flatten(value, f"{key}."))
        else:
            flat[key.removesuffix(".name")] = value
    return flat
