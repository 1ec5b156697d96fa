"""The report in the terminal: short for any sweep, and no wider than the window."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from tdsweep.analysis import commands
from tdsweep.analysis.advice import Advice
from tdsweep.analysis.design import table_keys
from tdsweep.analysis.findings import Finding, Findings
from tdsweep.analysis.labels import brief, describe
from tdsweep.analysis.settings import SavedSetting
from tdsweep.analysis.sweep import Sweep
from tdsweep.common.phrases import count
from tdsweep.report import wording
from tdsweep.report.wording import MOST_CONDITIONS, TextTable

MOST_ROWS, MOST_TOLD = 24, 4


def show(sweep: Sweep, findings: Findings, console: Console | None = None) -> None:
    # Names come from users, so nothing is read as markup.
    console = console or Console(markup=False, highlight=False, emoji=False)
    by_condition = findings.by_condition[:MOST_CONDITIONS]

    def say(words: str = "", style: str = "") -> None:
        console.print(Text(words, style), overflow="fold")

    filters = " ".join(commands.filters(sweep))
    say(sweep.summary() + f"; filtered by {filters}" * bool(filters), "bold")
    by_metric = defaultdict(list)
    for finding in by_condition:
        by_metric[wording.metric_phrase(finding.contest.settings[0])].append(finding)
    rows = max(MOST_ROWS // len(by_condition), 1)
    for own in by_metric.values():
        _print_table(console, _settings_table(sweep, own, console.width, rows))
    for finding in by_condition if len(by_condition) <= MOST_TOLD else ():
        say()
        if finding.condition:
            say(wording.heading(sweep, finding), "bold")
        for sentence in wording.sentences(sweep, finding, 6 if len(by_condition) == 1 else 3):
            say(sentence)
        if finding.ranking and len(by_condition) == 1:
            _print_table(console, wording.ranking_table(sweep, finding))
    if len(by_condition) > MOST_TOLD:
        conditions = count(len(findings.by_condition), "condition")
        say(f"\nreport.html and comparisons.csv compare the winners of all {conditions}.")
    if findings.environments:
        _print_table(console, wording.environments_table(findings.environments[:MOST_ROWS]))
        for sentence in islice(wording.overall(findings.environments), MOST_ROWS):
            say(sentence)
    warn(findings.advice, console)


def warn(warnings: Sequence[Advice], console: Console | None = None) -> None:
    console = console or Console()
    for advice in warnings:
        console.print(Text(f"\nWarning: {advice.text}", "yellow"), overflow="fold")
        if advice.command:  # which would break when pasted, if it were wrapped
            console.print(Text(f"  {advice.command}", "cyan"), soft_wrap=True)


def _print_table(console: Console, grid: TextTable) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    widths = _widths(grid)
    spare = console.width - sum(widths) - 2 * len(widths)
    is_tight = widths[0] + spare + 2 < min(widths[0], 12)  # then the others wrap too
    for index, name in enumerate(grid.header):
        most = max(widths[0] + spare, 12) if not index else None  # the first column gives way
        justify: JustifyMethod = "right" if index and name else "left"
        whole = bool(index) and not is_tight and widths[index] < console.width // 2
        table.add_column(
            Text(name), justify=justify, overflow="fold", max_width=most, no_wrap=whole
        )
    for row in grid.rows:
        table.add_row(*map(Text, row), style="bold green" if row[-1] == "best" else None)
    console.print(Text(f"\n{grid.caption}", "dim"))
    console.print(table)


def _widths(grid: TextTable) -> list[int]:
    columns = zip(grid.header, *grid.rows, strict=True)
    return [max(map(len, "\n".join(column).split("\n"))) for column in columns]


def _settings_table(
    sweep: Sweep, by_condition: Sequence[Finding], width: int, most: int
) -> TextTable:
    settings = [setting for finding in by_condition for setting in finding.contest.settings]
    keys, marks = table_keys(sweep), dict[SavedSetting, str]()
    for finding in by_condition:
        tuned = (w.setting for w in finding.contest.winners if len(w.candidates) > 1)
        marks |= dict.fromkeys(tuned, "its best") | finding.marks
    shown = settings if len(sweep.settings) <= MOST_ROWS else _leading(by_condition, most)
    caption = f"By {wording.metric_phrase(settings[0])}, with 95% intervals."
    if len(shown) < len(settings):
        caption += f" These are the leading {len(shown)} settings; results.csv has all."
    ends = [[wording.score_text(s), f"{s.runs:,}", marks.get(s, "")] for s in shown]
    last = [settings[0].metric, "runs", ""]
    rows = [[*map(brief, s.at(keys)), *end] for s, end in zip(shown, ends, strict=True)]
    table = TextTable(caption, [*keys, *last], rows)
    if sum(_widths(table)) + 2 * len(table.header) - 2 <= width:
        return table
    rows = [[describe(s, keys), *end] for s, end in zip(shown, ends, strict=True)]
    return TextTable(caption, ["setting", *last], rows)


def _leading(by_condition: Sequence[Finding], rows: int) -> list[SavedSetting]:
    """Under every condition, the best few of the best few algorithms."""
    leaders = []
    for contest in (finding.contest for finding in by_condition):
        winners = contest.winners[:rows]
        each = min(rows // max(len(winners), 1), 5)
        for winner in winners:
            leaders += heapq.nlargest(each, winner.candidates, key=lambda one: one.merit)
        leaders += contest.settings[:rows] * (not winners)
    return leaders
