"""The CSV files of a report."""

import csv
import io
import math
from pathlib import Path
from typing import Any

from tdsweep.analysis import tables
from tdsweep.analysis.findings import Findings
from tdsweep.analysis.labels import text
from tdsweep.analysis.sweep import Sweep
from tdsweep.analysis.tables import Columns


def csv_files(sweep: Sweep, findings: Findings, out: Path) -> dict[str, Columns]:
    """The columns of each file, by its path under `out`. Empty if there is no such thing."""
    contests = [finding.contest for finding in findings.by_condition]
    return {
        "results.csv": tables.results(sweep.settings, sweep.axes, out),
        "confirmation.csv": tables.confirmations(contests, sweep.axes),
        "comparisons.csv": tables.comparisons(
            [(f.contest, f.comparisons) for f in findings.by_condition], sweep.axes
        ),
        "trials.csv": tables.trials(sweep.searches, sweep.axes),
        "slices.csv": tables.slices(sweep.searches, sweep.axes),
        "ranking.csv": _ranking(sweep, findings),
        "environments.csv": _environments(findings),
    }


def as_csv(columns: Columns) -> str:
    writer = csv.writer(stream := io.StringIO(), lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows(zip(*(map(_cell, column) for column in columns.values()), strict=True))
    return stream.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return "" if math.isnan(value) else value
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return text(value)


def _ranking(sweep: Sweep, findings: Findings) -> Columns:
    rows = [
        {
            **tables.condition(finding.contest.settings[0], sweep.axes, len(sweep.metrics) > 1),
            **{key: rank.setting.keys.get(key) for key in ("algo", *sweep.axes.choices)},
            **{f"place_{place}": share for place, share in enumerate(rank.places, 1)},
            "reached_optimal": rank.setting.score("reached_optimal").mean,
            "median_episodes_to_optimal": rank.episodes_to_optimal,
            "final_std": rank.dips,
        }
        for finding in findings.by_condition
        for rank in finding.ranking
    ]
    return tables.from_rows(rows)


def _environments(findings: Findings) -> Columns:
    rows = [
        {
            **({"condition": result.condition} if result.condition else {}),
            "algo": result.algo,
            **({"held_at": result.held_at} if result.held_at else {}),
            "environments": result.environments,
            "shared_setting": result.setting,
            **tables.spelt_out("T", result.tuned),
            "C": result.shared,
            **tables.spelt_out("sensitivity", result.sensitivity),
            **tables.spelt_out("iqm", result.iqm),
        }
        for result in findings.environments
    ]
    return tables.from_rows(rows)
