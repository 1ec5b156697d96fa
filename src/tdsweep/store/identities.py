"""What makes two saved configs the same setting."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from tdsweep.common.keys import GROUPS, by_key, deciding_games
from tdsweep.common.phrases import unquoted
from tdsweep.store.upgrades import added_keys

FORMAT = 2
DIGITS = 20  # format 1 had 16
_DRAWN_IN = ("env.start_cell", "env.goal_cell", "env.legend")  # to a map
_DECIDES_NO_RUN = {
    "seeds",
    "record",
    "blend",
    "grid",
    "fresh",
    "overrides",
    "sources",
    "scorers",
    "format",
}


def identity(config: Mapping[str, Any]) -> str:
    """A hash of what decides how each run behaves. No later version may change it."""
    deciding = {key: value for key, value in config.items() if key not in _DECIDES_NO_RUN}
    deciding["eval"] = deciding_games(config)
    for group, key, then in added_keys(deciding):
        deciding[group] = {k: v for k, v in deciding[group].items() if (k, v) != (key, then)}
    for group in config.get("sources", ()):
        deciding[group] = without_copy(deciding[group]) | {"inputs": inputs(config, group)}
    return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()[:DIGITS]


def without_copy(option: Mapping[str, Any]) -> dict[str, Any]:
    """The name of a copy changes with every comment. The revision stands for its code."""

    def plain(value: Any) -> Any:
        file, _, name = value.rpartition(".py:") if isinstance(value, str) else ("", "", "")
        return f"{file[len('files/') : -13]}.py:{name}" if file.startswith("files/") else value

    return {key: plain(value) for key, value in option.items()}


def inputs(config: Mapping[str, Any], group: str) -> list[list[str]]:
    """The name and the hash of each file of data, and each variable, that a user's code read."""
    sources = config.get("sources", {}).get(group, {})
    return sorted(
        [PurePosixPath(path).name, PurePosixPath(copy).stem[-12:]]
        for path, copy in sources.items()
        if not path.endswith(".py")
    )


def versions(config: Mapping[str, Any]) -> dict[tuple[str, str], str]:
    """By config key and name, the version of each thing that can be edited or revised."""
    found = {}
    for key, revision in config["revisions"].items():
        name = config[key]["name"] if key in GROUPS else {"steps": "the step budget"}.get(key)
        found[key, name or "the loop"] = str(revision)
        found |= {(key, file): content for file, content in inputs(config, key)}
    for name, scorer in config.get("scorers", {}).items():
        found["metric", name] = scorer["revision"]
    env, typed = config["env"], by_key(config["overrides"])
    for field, named_by in (("map", "env.map"), ("file", "env.file"), ("code", "env.id")):
        if field in env:
            name = unquoted(typed.get(named_by, f"the {field} of {env['name']}"))
            drawn = (f" with {key}={typed[key]}" for key in _DRAWN_IN if key in typed)
            found["env", name + "".join(drawn)] = str(env[field])
    return found
