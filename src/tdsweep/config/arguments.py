"""A command line as people type it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from tdsweep.common.errors import UserError
from tdsweep.common.keys import as_typed

_IGNORED = ("-m", "--multirun", "-r", "--run")  # every call is a sweep
# Flags with which Hydra shows something in place of running, and the values that they take.
_SHOWING = {
    **dict.fromkeys(("--help", "-h", "--hydra-help", "--version", "--resolve"), 0),
    **dict.fromkeys(("--cfg", "-c", "--package", "-p", "--info", "-i"), 1),
}
_LOCATING = {
    flag: f"-c{word[0]}"
    for word in ("dir", "name", "path")
    for flag in (f"--config-{word}", f"-c{word[0]}")
}
_ALIASES = {"hydra.sweep.dir": "out", "hydra.run.dir": "out"}
_OVERRIDE = re.compile(r"(~|\+{0,2})([\w./@-]+?)\s*(?:=(.*))?", re.DOTALL)


@dataclass(frozen=True)
class Override:
    key: str
    text: str
    sign: str = ""  # Hydra's + to add a key, or ~ to delete it

    def __str__(self) -> str:
        return f"~{self.key}" if self.sign == "~" else f"{self.sign}{self.key}={self.text}"


@dataclass
class Command:
    overrides: dict[str, Override] = field(default_factory=dict)  # by key
    showing: list[str] = field(default_factory=list)
    locating: dict[str, str] = field(default_factory=dict)

    @property
    def flags(self) -> list[str]:
        return [override for pair in self.locating.items() for override in pair]


def read_command(arguments: Iterable[str]) -> Command:
    command, waiting = Command(), _rejoined(a for a in arguments if a not in _IGNORED)
    while waiting:
        argument = waiting.pop(0)
        flag, _, attached = argument.partition("=")
        if flag not in _SHOWING and flag not in _LOCATING:
            override = _override(argument, command)
            if command.overrides.get(override.key, override).text != override.text:
                raise UserError(
                    f"{command.overrides[override.key]} and {override}: a key can be given once."
                    " To sweep it, separate the values by commas."
                )
            command.overrides[override.key] = override
            continue
        follows = (
            not attached and _SHOWING.get(flag, 1) and waiting and not re.search("^-|=", waiting[0])
        )
        value = waiting.pop(0) if follows else attached
        if flag in _LOCATING:
            command.locating[_LOCATING[flag]] = value
        else:
            command.showing += [flag, value] if value else [flag]
    return command


def _rejoined(arguments: Iterable[str]) -> list[str]:
    """Mend what the shell split at a space: `alpha=0.1, 0.5` and `alpha = 0.1`."""
    joined: list[str] = []
    for argument in arguments:
        last = joined[-1] if joined else ""
        is_open = last.endswith((",", "=")) or len(re.findall(r"[\[{]", last)) > len(
            re.findall(r"[]}]", last)
        )
        if last and (argument.startswith((",", "=")) or (is_open and "=" not in argument)):
            joined[-1] += argument
        else:
            joined.append(argument)
    return joined


def _override(argument: str, command: Command) -> Override:
    if argument.startswith("-"):
        key, _, value = argument.lstrip("-").partition("=")
        raise UserError(
            f"{argument}: no such flag. Set a key as {key}={value or 'VALUE'}; see --help."
        )
    match = _OVERRIDE.fullmatch(argument.strip())
    if not match or (match[3] is None and match[1] != "~"):
        last = list(command.overrides.values())[-1:]
        hint = f" If it belongs to {last[0]}, join them with a comma or in quotes." if last else ""
        raise UserError(
            f"{argument}: write KEY=VALUE, or begin with list, tune, refine, trace, solve, report,"
            f" paper, reproduce or replay.{hint}"
        )
    key, text = _ALIASES.get(match[2], as_typed(match[2])), (match[3] or "").strip()
    if not text.strip(",") and match[1] != "~":
        raise UserError(f"{key}= has no value. Write one after the = sign, or null for none.")
    return Override(key, text.removesuffix(","), match[1])
