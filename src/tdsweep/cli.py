"""The command line. Imports wait until they are needed, so that help and refusals come at once."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tdsweep.common.errors import UserError, suggest
from tdsweep.common.garbage import collecting_seldom

if TYPE_CHECKING:
    from tdsweep.analysis.sweep import Sweep

_USAGE = {
    "report": "DIR [DIR ...] [metric=NAME] [out=DIR] [formats=..] [figures=..] [KEY=VALUE ...]",
    "refine": "DIR [runs=N] [n_jobs=N] [the keys of report]",
    "paper": "DIR [DIR ...] [metric=NAME] [out=DIR] [figures=..] [KEY=VALUE ...]",
    "reproduce": "DIR [out=NEW] [n_jobs=N]",
    "replay": "SETTING_DIR or DIR [run=N] [out=FILE.gif]",
}
_OF_KEYS = {
    "tune": "[KEY=VALUE ...] [search.runs=4000] [confirm=auto]",
    "trace": "[KEY=VALUE ...] [run=N]",
    "solve": "env=NAME [env.KEY=VALUE ...] [gamma=G] [method=policy_iteration] [policy=random]",
}
_OPTIONS: dict[str, tuple[str, ...]] = {"reproduce": ("out", "n_jobs"), "replay": ("run", "out")}


@collecting_seldom()
def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:  # the process is ours
        atexit.register(gc.freeze)  # or its exit would go through every object
        sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # as in a pipe on Windows
    try:
        status = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except UserError as error:
        sys.exit(f"Error: {error}")
    except BrokenPipeError:  # a pager or `head` has seen enough
        os._exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        fix = " Free some space." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
        sys.exit(f"Error: {place}{error.strerror or error}.{fix}")
    except KeyboardInterrupt:
        sys.stdout.flush()
        os._exit(130)  # without waiting for a thread that is compiling
    sys.exit(status)


@collecting_seldom()
def run(*overrides: "str | Mapping[str, Any]", **keys: Any) -> "Sweep":
    """Run a sweep, as `tdsweep OVERRIDES` does, and return it. Bad input raises `UserError`.

    A key may also be a keyword or in a dict, with a value, a class, or a list or array of those:
    `run(algo=[MyAgent, "qlearning"], alpha=[0.1, 0.5], **{"algo.beta": 2})`.
    """
    from tdsweep.config.arguments import read_command
    from tdsweep.config.keywords import as_words
    from tdsweep.config.planning import make_plan
    from tdsweep.config.request import read_request

    request = read_request(read_command(as_words([*overrides, keys])))
    plan = make_plan(request)

    from tdsweep.commands.sweep import sweep

    return sweep(request, plan)  # type: ignore[return-value]


def tune(*overrides: "str | Mapping[str, Any]", **keys: Any) -> "Sweep":
    """Like `run`, but each parameter that is not given is searched over its declared range."""
    return run(*overrides, "search.all=true", **keys)


def _dispatch(arguments: list[str]) -> int:
    name = arguments[0] if arguments else ""
    if name == "list":
        from tdsweep.commands.list import list_options

        list_options()
    elif name in _OF_KEYS and {"-h", "--help"} & set(arguments):
        print(f"Usage: tdsweep {name} {_OF_KEYS[name]}")
    elif name == "trace":
        from tdsweep.commands.trace import trace

        trace(arguments[1:])
    elif name == "tune":
        tune(*arguments[1:])
    elif name == "solve":
        from tdsweep.commands.solve import solve_command

        solve_command(arguments[1:])
    elif name in _USAGE:
        return _on_saved(name, arguments[1:])
    elif not _show(arguments):
        run(*arguments)
    return 0


def _show(arguments: list[str]) -> bool:
    """Let Hydra answer --help, --cfg and the like. False if none was asked for."""
    from tdsweep.config.arguments import read_command

    completing = {"-sc", "--shell-completion"} & set(arguments)
    if not completing and not (command := read_command(arguments)).showing:
        return False
    from tdsweep.config import hydra_app, request

    if completing or not (
        command.overrides or command.locating or {"--cfg", "-c"} & {*command.showing}
    ):
        hydra_app.hydra_main(arguments, {})
    else:
        hydra_app.show(request.read_request(command))
    return True


def _on_saved(name: str, arguments: list[str]) -> int:
    """The commands that start from saved folders, whose names may well hold an = sign."""
    from tdsweep.config.arguments import read_command

    def is_path(argument: str) -> bool:
        key, equals, _ = argument.partition("=")
        return not equals or "/" in key or "\\" in key or os.path.isdir(argument)  # noqa: PTH112, as Path would raise on a long word

    usage = f"tdsweep {name} {_USAGE[name]}"
    if {"-h", "--help"} & set(arguments):
        print(f"Usage: {usage}")
        return 0
    paths = [argument for argument in arguments if is_path(argument)]
    words = read_command(argument for argument in arguments if not is_path(argument)).overrides
    keys = {key: word.text for key, word in words.items()}
    if not paths or (name in _OPTIONS and len(paths) > 1):
        raise UserError(f"{name} needs {'one' if name in _OPTIONS else 'a'} folder: {usage}")
    for key in keys.keys() - _OPTIONS.get(name, keys):
        raise UserError(
            f"{key}={keys[key]}: {name} has no such key. {suggest(key, _OPTIONS[name])}"
        )
    if name == "report":
        from tdsweep.commands.report import report

        report(paths, keys)
    elif name == "paper":
        from tdsweep.commands.paper import paper

        paper(paths, keys)
    elif name == "refine":
        from tdsweep.commands.refine import refine

        refine(paths, keys)
    elif name == "replay":
        from tdsweep.commands.replay import replay

        replay(paths[0], **keys)
    else:
        from tdsweep.commands.reproduce import reproduce

        return 0 if reproduce(paths[0], **keys) else 1
    return 0
