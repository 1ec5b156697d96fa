"""Which parameters matter: shares of the variance, exact on a full grid and fitted in a search."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from tdsweep.analysis.axes import Axes
from tdsweep.analysis.labels import levels
from tdsweep.analysis.settings import SavedSetting
from tdsweep.store.searches import SavedSearch

NOISE, HIGHER = "seed noise", "three or more"
REST = f"interactions and {NOISE}"


def variance_shares(means: np.ndarray, noise: float, names: Sequence[str]) -> dict[str, float]:
    """Functional ANOVA of `means`, which has an axis for each name. The shares sum to 1.

    `noise` is the variance of runs about their own setting's mean.
    """

    def explained(*kept: int) -> float:
        return float(means.mean(axis=tuple(set(range(means.ndim)) - set(kept))).var())

    alone = [explained(axis) for axis in range(means.ndim)]
    parts = dict(zip(names, alone, strict=True))
    for a, b in itertools.combinations(range(means.ndim), 2):
        parts[f"{names[a]} × {names[b]}"] = explained(a, b) - alone[a] - alone[b]
    if means.ndim > 2:
        parts[HIGHER] = float(means.var()) - sum(parts.values())
    parts[NOISE] = noise
    total = sum(parts.values())
    if not 0 < total < math.inf:
        return {}
    return {name: max(part / total, 0.0) for name, part in parts.items()}


@np.errstate(over="ignore", invalid="ignore")  # runs on their way to diverging
def importance(settings: Sequence[SavedSetting], axes: Axes) -> dict[str, float]:
    """The shares for settings of one condition; none unless they fill a grid, all with a score."""
    values = {key: levels(settings, key) for key in axes.independent(axes.parameters)}
    keys = [key for key in values if len(values[key]) > 1]
    cells = {setting.at(keys): setting for setting in settings if setting.can_win}
    shape = [len(values[key]) for key in keys]
    if not keys or not len(settings) == len(cells) == math.prod(shape):
        return {}
    if any(None in cell for cell in cells):
        return {}
    grid = [cells[cell] for cell in itertools.product(*(values[key] for key in keys))]
    means = np.reshape([setting.score().mean for setting in grid], shape)
    noise = float(np.mean([setting.merits.var() for setting in grid]))
    names = [" & ".join(k for k in axes.parameters if k in axes.partners[key]) for key in keys]
    return variance_shares(means, noise, names)


@np.errstate(invalid="ignore")
def importance_in_search(record: SavedSearch) -> dict[str, float]:
    """Shares of the variance of the ranks in the first round, which is spread evenly.

    They come from an additive model, a cubic in each parameter, less what chance would give.
    """
    trials = record.rounds[0]
    blocks, variants = np.array([[trial.seed, trial.variant] for trial in trials]).T
    merits = np.array([record.merit(trial.scores) for trial in trials])
    rivals = blocks[:, None] == blocks
    ranks = (np.sign(np.nan_to_num(merits[:, None] - merits)) * rivals).sum(1) / rivals.sum(1)
    terms = {}
    for key, span in record.spans.items():
        x = np.array([2 * span.place(t.values[key]) - 1 if key in t.values else 0 for t in trials])
        terms[key] = np.polynomial.legendre.legvander(x, 3)[:, 1:]
    if variants.any():
        terms["the listed choices"] = 1.0 * (variants[:, None] == np.unique(variants)[1:])
    sizes = [term.shape[1] for term in terms.values()]
    if len(trials) < 3 * sum(sizes) or not ranks.var():
        return {}
    columns = np.hstack(list(terms.values()))
    columns -= columns.mean(axis=0)
    weights = np.linalg.lstsq(columns, ranks - ranks.mean())[0]
    chance = (ranks - columns @ weights).var() / (len(trials) - sum(sizes) - 1)
    parts = np.split(columns * weights, np.cumsum(sizes)[:-1], axis=1)
    shares = {
        key: max(part.sum(axis=1).var() - chance * size, 0.0) / ranks.var()
        for key, part, size in zip(terms, parts, sizes, strict=True)
    }
    total = max(sum(shares.values()), 1)  # among few points, the terms may overlap
    shares = {key: share / total for key, share in shares.items()}
    return shares | {REST: max(1 - sum(shares.values()), 0.0)}
