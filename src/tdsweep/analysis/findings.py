"""All that a report says about a sweep, worked out once."""

from dataclasses import dataclass

from tdsweep.analysis.advice import Advice, advise
from tdsweep.analysis.comparisons import Comparison, Rank, compare_algorithms, rank
from tdsweep.analysis.environments import Robustness, across_environments
from tdsweep.analysis.labels import describe
from tdsweep.analysis.sweep import Sweep
from tdsweep.analysis.winners import Contest


@dataclass(frozen=True)
class Outcome:
    condition: str  # empty if the sweep has only one
    contest: Contest
    comparisons: list[Comparison]
    ranking: list[Rank]


@dataclass(frozen=True)
class Findings:
    outcomes: list[Outcome]
    environments: list[Robustness]
    advice: list[Advice]


def find(sweep: Sweep) -> Findings:
    contests, metric = sweep.contests(), sweep.metric
    outcomes = [
        Outcome(
            describe(contest.settings[0], sweep.axes.conditions),
            contest,
            compare_algorithms(contest, metric),
            rank(contest, metric),
        )
        for contest in contests
    ]
    environments = across_environments(contests, sweep.axes, metric)
    return Findings(outcomes, environments, advise(sweep, contests))
