"""Which points a search tries next, from those that it has tried: iterated racing, after irace.

Each round of exploring draws from a Gaussian that is fitted to the best of the round before. Then
the finalists are halved. Points are ranked only within a block, whose runs share their streams.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tdsweep.store.searches import SavedSearch, Trial

RUNS, RANDOM_RUNS = 4, 10  # of a point
MOST_ROUNDS, FEWEST_POINTS, MOST_POINTS, BLOCK = 5, 30, 200, 20
EXPLORING, ELITE, FINALISTS = 0.7, 0.2, 16
WIDENING, NARROWEST = 1.2, 0.02  # of the Gaussian


class Phase(NamedTuple):
    kind: str  # explore, halve or random
    points: int
    runs: int


def phases(search: SavedSearch) -> list[Phase]:
    return [phase for budget in search.budgets for phase in _phases(budget, search.method)]


def _phases(budget: int, method: str) -> Iterator[Phase]:
    if method == "random":
        yield Phase("random", budget // RANDOM_RUNS, RANDOM_RUNS)
        return
    rounds = min(max(int(EXPLORING * budget / (2 * FEWEST_POINTS)), 1), MOST_ROUNDS)
    each = int(EXPLORING * budget / rounds)
    runs = max(RUNS if each >= 3 * RUNS * FEWEST_POINTS else 2, each // MOST_POINTS)
    yield from [Phase("explore", each // runs, runs)] * rounds
    left = budget - rounds * (each // runs) * runs
    halvings = max(k for k in range(1, FINALISTS.bit_length()) if 2 * k * 2**k <= left)
    for k in range(halvings, 0, -1):
        yield Phase("halve", 2**k, left // halvings // 2**k)


def next_round(search: SavedSearch, seed: int) -> list[Trial]:
    """Empty when the budget is spent. It depends on nothing but the record and `seed`."""
    plan, number = phases(search), len(search.rounds)
    if number >= len(plan):
        return []
    phase, rng = plan[number], np.random.default_rng([seed, number])
    explored = [r for r, s in zip(search.rounds, plan, strict=False) if s.kind == "explore"]

    def stream() -> int:
        return int(rng.integers(10**14, 10**15))

    if phase.kind == "halve":
        rivals = (
            standings(search) if plan[number - 1].kind == "halve" else _finalists(search, explored)
        )
        shared = stream()
        return [Trial(*one[:2], shared, phase.runs) for one in rivals[: phase.points]]
    if phase.kind == "random":  # with the same streams for all, also in an extension
        shared = search.rounds[0][0].seed if search.rounds else stream()
        variants = rng.integers(len(search.keys), size=phase.points).tolist()
        places = rng.random((phase.points, len(search.spans)))
        return [
            _at(search, *one)._replace(seed=shared, runs=phase.runs)
            for one in zip(variants, places, strict=True)
        ]
    points = (
        _drawn(search, explored[-1], phase.points, rng)
        if explored
        else _spread(search, phase.points, rng)
    )
    blocks = max(len(points) // BLOCK, 1)
    seeds = [stream() for _ in range(blocks)]
    if explored:  # it is in every block, so its score is one that no luck has chosen
        points[:blocks] = [_centres(search, explored[-1])[0]] * blocks
    return [p._replace(seed=seeds[k % blocks], runs=phase.runs) for k, p in enumerate(points)]


def standings(search: SavedSearch) -> list[Trial]:
    """The points that are still in the race, the best first."""
    plan = phases(search)[: len(search.rounds)]
    if search.method == "random":
        return search.pooled(search.trials)
    first = max(k for k, phase in enumerate(plan) if phase.kind == "explore") + 1
    left = {repr(trial[:2]) for trial in search.rounds[-1]}
    raced = (trial for trials in search.rounds[first:] for trial in trials)
    return search.pooled([trial for trial in raced if repr(trial[:2]) in left])


def _at(search: SavedSearch, variant: int, places: Sequence[float] | np.ndarray) -> Trial:
    spans = zip(search.spans.items(), places, strict=True)
    values = {key: span.value(float(x)) for (key, span), x in spans if key in search.keys[variant]}
    return Trial(variant, values, 0, 0)


def _places(search: SavedSearch, trials: Sequence[Trial]) -> np.ndarray:
    spans = search.spans.items()
    return np.array(
        [[s.place(t.values[k]) if k in t.values else 0.5 for k, s in spans] for t in trials]
    )


def _spread(search: SavedSearch, count: int, rng: np.random.Generator) -> list[Trial]:
    """A Latin hypercube."""
    cells = np.array([rng.permutation(count) for _ in search.spans]).T
    variants = rng.permutation(np.arange(count) % len(search.keys)).tolist()
    places = (cells + rng.random(cells.shape)) / count
    return [_at(search, *one) for one in zip(variants, places, strict=True)]


def _ranked(search: SavedSearch, trials: Sequence[Trial]) -> list[Trial]:
    """By their place within their block, the best first."""
    blocks = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: -search.merit(trial.scores)):
        blocks[trial.seed].append(trial)
    placed = (((k + 0.5) / len(own), t) for own in blocks.values() for k, t in enumerate(own))
    return [trial for _, trial in sorted(placed, key=lambda pair: (not pair[1].scores, pair[0]))]


def _elite(ranked: Sequence[Trial]) -> Sequence[Trial]:
    return ranked[: max(math.ceil(ELITE * len(ranked)), 3)]


def _centres(search: SavedSearch, trials: Sequence[Trial]) -> list[Trial]:
    """The mean of each variant's best points. That with the most among the best comes first."""
    ranked = _ranked(search, trials)
    return [
        _at(search, v, _places(search, _elite([t for t in ranked if t.variant == v])).mean(axis=0))
        for v, _ in Counter(trial.variant for trial in _elite(ranked)).most_common()
    ]


def _drawn(
    search: SavedSearch, trials: Sequence[Trial], count: int, rng: np.random.Generator
) -> list[Trial]:
    ranked, variants, size = _ranked(search, trials), len(search.keys), len(search.spans)
    shares = np.bincount([trial.variant for trial in _elite(ranked)], minlength=variants) + 1.0
    points = []
    for variant, own_count in enumerate(rng.multinomial(count, shares / shares.sum())):
        places = rng.random((own_count, size))
        if len(own := [trial for trial in ranked if trial.variant == variant]) >= 6:
            best = _places(search, _elite(own))
            scatter = np.atleast_2d(np.cov(best.T))
            trust = len(best) / (len(best) + size)  # in the correlations
            spread = trust * scatter + np.diag((1 - trust) * scatter.diagonal() + NARROWEST**2)
            noise = rng.standard_normal(places.shape) @ np.linalg.cholesky(spread).T
            places = best.mean(axis=0) + WIDENING * noise
        points += [_at(search, variant, one) for one in places]
    return [points[k] for k in rng.permutation(count)]


def _finalists(search: SavedSearch, explored: Sequence[Sequence[Trial]]) -> list[Trial]:
    """Centres, the last race's leader, and then the points that did best."""
    ends = [
        k + 1 for k, s in enumerate(phases(search)[: len(search.rounds)]) if s[:2] == ("halve", 2)
    ]
    last = explored[-1]
    found = [*_centres(search, last)[:4], *(search.leader(k) for k in ends[-1:])]
    found += [_centres(search, trials)[0] for trials in explored[-3:-1]] + _ranked(search, last)
    return list({repr(trial[:2]): trial for trial in found}.values())
