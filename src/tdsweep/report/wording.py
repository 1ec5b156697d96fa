"""The findings in words and small tables, for the terminal and the page alike."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tdsweep.analysis.comparisons import Comparison, chance_of_beating
from tdsweep.analysis.environments import Robustness
from tdsweep.analysis.findings import Finding
from tdsweep.analysis.labels import brief, describe, differing, qualified, rival_names
from tdsweep.analysis.profiles import improvement
from tdsweep.analysis.searches import Searched
from tdsweep.analysis.settings import SavedSetting
from tdsweep.analysis.stats import SIGNIFICANCE
from tdsweep.analysis.sweep import Sweep
from tdsweep.analysis.winners import Contest
from tdsweep.common.phrases import count, listing, lowered

MOST_COMPARISONS, MOST_PLACES, MOST_CONDITIONS = 6, 3, 200


@dataclass(frozen=True)
class TextTable:
    """A small table of text."""

    caption: str
    header: list[str]
    rows: list[list[str]]


def metric_phrase(setting: SavedSetting) -> str:
    if setting.metric not in setting.scores:
        return setting.metric
    label, better = setting.definition().label, "higher" if setting.direction > 0 else "lower"
    if label == setting.metric:
        return f"{label} ({better} is better)"
    return f"{lowered(label)} ({setting.metric}, {better} is better)"


def measure(setting: SavedSetting) -> str:
    better = "higher" if setting.direction > 0 else "lower"
    return f"{lowered(setting.definition().label)} ({better} is better)"


def heading(sweep: Sweep, finding: Finding) -> str:
    """The condition, with its metric where the conditions do not share one."""
    if len(sweep.metrics) == 1:
        return finding.condition
    return f"{finding.condition}, by {metric_phrase(finding.contest.settings[0])}"


def score_text(setting: SavedSetting) -> str:
    """A looping policy's return means little, so it never goes without the share of such games."""
    if not setting.can_win:
        return "no score" if setting.status == "ok" else setting.status
    cut = setting.score("greedy_truncated").mean
    ending = "lasted to the limit" if setting.length_direction > 0 else "never ended"
    looping = f", {cut:.0%} of games {ending}" * (setting.metric == "greedy_return" and cut > 0)
    if (reached := setting.definition().reached) and (share := setting.score(reached).mean) < 1:
        return f"at least {setting.score()}; {1 - share:.0%} of runs never got there"
    return f"{setting.score()}{looping}"


def sentences(sweep: Sweep, finding: Finding, most: int = MOST_COMPARISONS) -> list[str]:
    lines = list(_verdict(sweep, finding))
    comparisons = finding.comparisons
    lines += [_search(one) for one in sweep.searches if one.winner in finding.contest.settings]
    lines += [_comparison(sweep, one, finding) for one in comparisons[:most]]
    if (more := len(comparisons) - most) > 0:
        lines.append(f"comparisons.csv has {count(more, 'more pair')}.")
    return lines


def _verdict(sweep: Sweep, finding: Finding) -> Iterator[str]:
    contest, choices = finding.contest, sweep.axes.choices
    if not contest.winners:
        yield f"No setting can be ranked by {contest.metric}, so there is no winner."
        return
    top, shown = contest.winners[0], " that the filter keeps" * bool(sweep.sources.where)
    searched = top.setting.parts[0].search.slices if top.setting.parts[0].search else ()
    keys = dict.fromkeys(["algo", *differing(contest.settings, choices), *searched])
    algo, name = top.setting.algo, describe(top.setting, keys)
    score = score_text(top.setting)
    if not contest.has_choice:
        yield f"{name} scores {score}. It is the only setting{shown}, so nothing was compared."
        return
    if top.fresh:
        score = f"On fresh seeds: {score_text(top.fresh)}. On those that chose it: {score}."
        if top.setting.is_searched:  # whose own runs are gone
            score = f"On fresh seeds: {score_text(top.fresh)}."
    else:
        score = f"It scores {score}, unconfirmed on fresh seeds."
    if finding.tied_winners:
        first, *rest = rival_names([w.setting for w in (top, *finding.tied_winners)], choices)
        if all(
            one.is_equal
            for one in finding.comparisons[: len(contest.winners) - 1]
            if not one.is_clear
        ):
            yield f"No winner: {first} and {' and '.join(rest)} are equal, within the margin."
        else:
            yield f"No winner: these seeds cannot tell {first} from {' or '.join(rest)}."
    elif finding.tied_settings and len(contest.winners) > 1:
        yield f"Best algorithm: {algo}, but no one setting of it is best."
    elif finding.tied_settings:
        yield "No winner: the leading settings are tied."
    yield f"{'Best' if finding.marks[top.setting] == 'best' else 'In front'}: {name}. {score}"
    others, close = sum(s.can_win for s in top.candidates) - 1, len(finding.tied_settings)
    if others and top.setting.runs > 1:
        if close == others:
            yield f"These seeds cannot tell it from any other {algo} setting{shown}."
        elif close:
            some = f"{close:,} of {others:,} other {algo} settings"
            yield f"These seeds cannot tell it from {some}{shown}."
        else:
            yield f"It beats every other {algo} setting{shown} by more than chance."


def _search(one: Searched) -> str:
    record, winner = one.record, one.winner
    points = record.pooled(record.trials)
    lost = sum(not point.scores for point in points)
    losses = f" ({lost:,} failed or diverged)" * bool(lost)
    tried = f"{count(len(points), 'point')}{losses} in {count(record.runs, 'run')}"
    chosen = f"The search for {winner.algo} tried {tried}, and chose {describe(winner, one.slices)}"
    if not one.is_own_metric:
        return f"{chosen} by {record.metric}."
    ranges = ((key, *map(brief, one.near_range(key))) for key in one.slices)
    near = (f"{key}={low}" + f" to {high}" * (low != high) for key, low, high in ranges)
    loss = f"the score gets at most {one.tolerance:.2g} worse"
    return f"{chosen}. If only one key changes, {loss} with {', '.join(near)}."


def _comparison(sweep: Sweep, one: Comparison, finding: Finding) -> str:
    a, b = rival_names([one.better, one.worse], sweep.axes.choices)
    kind = "fresh" if finding.contest.is_confirmed else "unconfirmed"
    runs = count(one.runs, f"{kind} {'paired' if one.paired else 'unpaired'} run")
    if one.identical:
        return f"{a} and {b} score identically in every run ({runs})."
    if one.runs < 2:
        return f"One run cannot tell {a} from {b}; {a} is ahead by {one.gap}."
    if one.is_equal:
        margin = one.gap.rounded(one.margin)
        return f"{a} and {b} are equal to within {margin}: the gap is {one.gap} ({runs})."
    if not one.is_clear:
        how = "" if finding.contest.verdict else ", as under confirm=auto"
        more = f" About {one.needed:,.0f} runs of each would settle it{how}." * math.isfinite(
            one.needed
        )
        return f"These seeds cannot tell {a} from {b}: the gap is {one.gap} ({runs}).{more}"
    chance = chance_of_beating(one)
    single = f"it wins {chance:.0%} of duels between single runs"
    return f"{a} beats {b} by {one.gap} ({runs}); {single}."


def winners_table(sweep: Sweep, contest: Contest) -> TextTable:
    metric, rows = contest.metric, []
    for winner in contest.winners:
        fresh = score_text(winner.fresh) if winner.fresh else "unconfirmed"
        chosen = describe(winner.setting, sweep.axes.choices) or "its only setting"
        rows.append([winner.setting.algo, chosen, score_text(winner.setting), fresh])
    header = ["algo", "winner", "tuned score", "on fresh seeds"]
    return TextTable(f"Each algorithm's best {metric}, with 95% intervals", header, rows)


def ranking_table(sweep: Sweep, finding: Finding) -> TextTable:
    ranks = finding.ranking
    places = ["first", "second", "third"][: min(len(ranks), MOST_PLACES)]
    columns = {name: [(r.places[at], ".0%") for r in ranks] for at, name in enumerate(places)}
    columns["runs with\nan optimal\nepisode"] = [
        (r.setting.score("reached_optimal").mean, ".0%") for r in ranks
    ]
    columns["half have\none by\nepisode"] = [(r.episodes_to_optimal, ",.0f") for r in ranks]
    columns["std. dev.\nof late\nreturns"] = [(r.dips, ".3g") for r in ranks]
    cells = {
        name: [_cell(value, form) for value, form in column] for name, column in columns.items()
    }
    cells = {name: column for name, column in cells.items() if any(column)}
    names = rival_names([rank.setting for rank in ranks], sweep.axes.choices)
    rows = list(map(list, zip(names, *cells.values(), strict=True)))
    return TextTable("How the winners' single runs place.", ["algo", *cells], rows)


def _cell(value: float, form: str) -> str:
    if math.isnan(value):
        return ""
    return "<1%" if form == ".0%" and 0 < value < 0.005 else format(value, form)


def overall(results: Sequence[Robustness]) -> Iterator[str]:
    """Which algorithm is best over the tasks, and which needs least tuning."""
    for condition, group in itertools.groupby(results, lambda result: result.condition):
        first, *rest = sorted(group, key=lambda result: -result.iqm.mean)
        start = f"Over the {first.environments} tasks" + f" with {condition}" * bool(condition)
        if not rest:
            continue
        level = 1 - SIGNIFICANCE / len(rest)
        chances = {one: improvement(first.finals, one.finals, level) for one in rest}
        close = [one.algo for one, chance in chances.items() if not chance.low > 0.5]
        rival = min(chances, key=lambda one: chances[one].mean)
        mean, low, high = chances[rival]
        odds = f"{mean:.0%}" + f" [{low:.0%}, {high:.0%}]" * math.isfinite(low)
        verdict = f"{first.algo} is best"
        if close:
            verdict = f"{first.algo} is in front, but not clearly of {listing(close, 'or')}"
        if first.is_flattered:
            verdict = (
                f"{first.algo} is in front on the runs that chose its settings, which flatter it"
            )
        yield (
            f"{start}, {verdict}: on a random task its run beats one of {rival.algo}, the closest"
            f" rival, {odds} of the time."
        )
        if len(tuned := [one for one in (first, *rest) if math.isfinite(one.shared)]) > 1:
            yield _least_tuning(tuned)


def _least_tuning(results: Sequence[Robustness]) -> str:
    least, *rest = sorted(results, key=lambda result: result.sensitivity.mean)
    close = [one.algo for one in rest if not one.sensitivity.low > least.sensitivity.high]
    doubt = f", though not clearly less than {listing(close, 'or')}" if close else ""
    words = (
        f"{least.algo} needs least tuning{doubt}: with {least.setting} on every task it loses"
        f" {least.sensitivity} of its normalised score of {least.tuned.rounded(least.tuned.mean)}."
    )
    if (top := max(results, key=lambda result: result.shared)) is not least:
        words += f" But if one setting must serve, {top.algo} scores most, with {top.setting}."
    return words


def environments_table(results: Sequence[Robustness]) -> TextTable:
    rows = [
        [
            f"{qualified(result.algo, result.held_at)} {result.condition}".strip(),
            str(result.iqm),
            str(result.tuned),
            str(result.sensitivity) * math.isfinite(result.shared),
        ]
        for result in results
    ]
    columns = 3 + any(row[-1] for row in rows)
    caption = (
        "Scores over the tasks, with 95% intervals. On each, 0 and 1 are the 5th and 95th"
        " percentiles of all that was tried. Typical is the mean of the middle half of the"
        " winners' runs."
    ) + " The last column is what is lost if one setting must serve every task." * (columns > 3)
    header = ["algo", "typical", "mean when tuned", "loss with\none setting"]
    return TextTable(caption, header[:columns], [row[:columns] for row in rows])
