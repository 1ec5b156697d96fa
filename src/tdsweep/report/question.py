"""What a sweep asked, in words."""

from collections.abc import Iterator

from tdsweep.analysis.design import fixed, varied
from tdsweep.analysis.labels import levels
from tdsweep.analysis.sweep import Sweep
from tdsweep.common.phrases import count, listing, span
from tdsweep.report.wording import measure

MOST_NAMED = 4


def named(sweep: Sweep, key: str) -> list[str]:
    return [sweep.names.value(key, value) for value in levels(sweep.settings, key)]


def _few(sweep: Sweep, key: str, noun: str) -> str:
    names = named(sweep, key)
    return listing(names) if len(names) <= MOST_NAMED else count(len(names), noun)


def title(sweep: Sweep) -> str:
    return f"{_few(sweep, 'algo', 'algorithm')} on {_few(sweep, 'env', 'task')}"


def asked(sweep: Sweep) -> str:
    algos, tasks = _few(sweep, "algo", "algorithm"), _few(sweep, "env", "task")
    if len(named(sweep, "algo")) > 1:
        start = f"Which of {algos} does best"
    elif sweep.axes.tuned or sweep.searches:
        start = f"Which setting of {algos} does best"
    else:
        start = f"How well does {algos} do"
    return f"{start} on {tasks}, by {measures(sweep)}?"


def measures(sweep: Sweep) -> str:
    return listing(
        dict.fromkeys(measure(contest.settings[0]) for contest in sweep.contests()), "or"
    )


def held(sweep: Sweep, complete: bool = False) -> str:
    """If it is to be `complete`, also with the defaults of the algorithms and the policy."""
    values = fixed(sweep.settings, complete)
    values = {key: value for key, value in values.items() if key not in ("algo", "env")}
    return sweep.names.pairs(values)


def fresh_runs(sweep: Sweep) -> set[int]:
    return {w.fresh.runs for contest in sweep.contests() for w in contest.winners if w.fresh}


def facts(sweep: Sweep) -> Iterator[tuple[str, str]]:
    """Headings, each with its text."""
    for key, heading in (("algo", "Algorithms"), ("env", "Tasks")):
        if len(names := named(sweep, key)) > MOST_NAMED:
            yield heading, ", ".join(names)
    yield from [("Fixed", words) for words in [held(sweep)] if words]
    yield from (("Varied", phrase) for phrase in varied(sweep))
    yield from (("Also differing", phrase) for phrase in varied(sweep, False))
    runs = f"{span({setting.runs for setting in sweep.settings})} a setting"
    if sweep.searches:
        runs = f"{span({sum(one.record.budgets) for one in sweep.searches})} a search; {runs}"
    if fresh := fresh_runs(sweep):
        runs += f"; {span(fresh)} fresh ones of each winner"
    yield "Runs", runs
