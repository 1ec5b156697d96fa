"""report.html: one file that needs no network."""

import base64
import json
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from tdsweep.analysis import commands
from tdsweep.analysis.explorer import explorer
from tdsweep.analysis.findings import Findings
from tdsweep.analysis.sweep import Sweep
from tdsweep.report import question, wording
from tdsweep.report.drawing.style import PALETTE, algorithm_pens
from tdsweep.report.gallery import Picture

MOST_EMBEDDED = 1_000_000  # bytes of a figure's CSV. A larger one is a link to its file
TEMPLATES = Path(__file__).parent / "templates"
SCRIPTS = ("selection.js", "charts.js", "table.js", "page.js")


def render_page(sweep: Sweep, findings: Findings, pictures: Sequence[Picture]) -> str:
    loader = jinja2.FileSystemLoader(TEMPLATES)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["named"] = sweep.names.translated
    colours = {algo: pen.color for algo, pen in algorithm_pens(sweep.sources.algorithms).items()}
    data = explorer(sweep, findings) | {"colours": colours, "palette": PALETTE}
    titles = dict.fromkeys(plan.title for plan in sweep.sources.plans if plan.title)
    return environment.get_template("report.html").render(
        title="; ".join(titles) or question.title(sweep),
        sweep=sweep,
        findings=findings,
        by_condition=findings.by_condition[: wording.MOST_CONDITIONS],
        wording=wording,
        question=question,
        origins=dict.fromkeys(
            commands.on_saved("refine", sweep) if plan.added else commands.command(plan.command)
            for plan in sweep.sources.plans
        ),
        filters=commands.filters(sweep),
        pictures=[_shown(sweep, picture) for picture in pictures],
        thinned=data["thinned"],
        # No "<" may reach the script element, where "</script>" would end it.
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),
        style=(TEMPLATES / "report.css").read_text("utf-8"),
        plotly=(resources.files("plotly") / "package_data/plotly.min.js").read_text("utf-8"),
        script="".join((TEMPLATES / name).read_text("utf-8") for name in SCRIPTS),
    )


def _shown(sweep: Sweep, picture: Picture) -> dict[str, Any]:
    def address(kind: str, suffix: str) -> str:
        return f"data:{kind};base64,{base64.b64encode(picture.files[suffix]).decode()}"

    is_small = len(picture.files["csv"]) <= MOST_EMBEDDED
    entry = json.dumps(picture.spec, ensure_ascii=False)
    return {
        "picture": picture,
        "svg": address("image/svg+xml", "svg"),
        "csv": address("text/csv", "csv") if is_small else f"figures/{picture.stem}.csv",
        "command": commands.on_saved("report", sweep, {"figures": entry}),
    }
