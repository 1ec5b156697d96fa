"""`tdsweep report`: the table, figures and page, from saved runs alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from tdsweep.common.errors import UserError
from tdsweep.common.validation import checked
from tdsweep.config.hydra_setup import plain_errors
from tdsweep.config.setting import Formats
from tdsweep.store.folder import Folder
from tdsweep.store.outputs import new_folder

if TYPE_CHECKING:
    from tdsweep.analysis.parts import Known
    from tdsweep.analysis.sweep import Sweep

_OWN_KEYS = {"out", "metric", "formats", "figures"}  # any other is a filter


def publish(
    sweep: "Sweep", out: Path, formats: list[str] | None = None, more: Sequence[dict[str, Any]] = ()
) -> None:
    from tdsweep.report.build import write_report
    from tdsweep.report.terminal import show

    show(sweep, write_report(sweep, out, formats, more))
    print(f"Saved in {out}\nOpen {out / 'report.html'}")


def opened(paths: Sequence[str], keys: Mapping[str, str], known: "Known | None" = None) -> "Sweep":
    from tdsweep.analysis.loading import load

    where = {key: _items(value) for key, value in keys.items() if key not in _OWN_KEYS}
    return load(*paths, metric=keys.get("metric"), where=where, known=known)


def report(paths: Sequence[str], keys: Mapping[str, str], known: "Known | None" = None) -> None:
    formats, more = None, more_figures(keys)
    if "formats" in keys:
        formats = checked("formats", list(filter(None, _items(keys["formats"]))), Formats)
    sweep = opened(paths, keys, known)
    is_whole = len(paths) == 1 and not keys.keys() - _OWN_KEYS
    if "out" in keys:
        out = Path(keys["out"]).expanduser()
        _check_free(out, is_whole and out.resolve() == sweep.path.resolve())
    else:
        out = sweep.path if is_whole else new_folder("report")
    out.mkdir(parents=True, exist_ok=True)
    if not Folder(out).is_sweep and not (is_whole and out.resolve() == sweep.path.resolve()):
        Folder(out).write_view(sweep.sources.filtered, sweep.sources.metric)
    publish(sweep, out, formats, more)


def more_figures(keys: Mapping[str, str]) -> list[dict[str, Any]]:
    """Kinds, or entries as an experiment file has them."""
    text = keys.get("figures", "")
    with plain_errors("figures"):
        given = yaml.safe_load(text if text.startswith("[") else f"[{text}]")
    return [one if isinstance(one, dict) else {"kind": one} for one in given]


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.removeprefix("[").removesuffix("]").split(",")]


def _check_free(out: Path, is_own: bool) -> None:
    """A report may replace an earlier report, but nothing else."""
    is_report = (out / "report.html").exists() and (out / "results.csv").exists()
    is_empty = not out.exists() or (out.is_dir() and not any(out.iterdir()))
    if not (is_own or is_empty or (is_report and not Folder(out).is_sweep)):
        raise UserError(f"out={out}: it holds another sweep or other files. Name a new folder.")
