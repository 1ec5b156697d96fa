"""What the figures hold, read back from their artists."""

import re
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from synthetic import add, bowl, write

from tdsweep.analysis.curves import read_curve
from tdsweep.analysis.loading import load
from tdsweep.common.errors import UserError
from tdsweep.report import figures
from tdsweep.report.drawing.scales import on_scale

ALGOS = ["sarsa", "qlearning"]


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    def ridge(config):  # the best ε rises with α, so a slice differs from the best
        return bowl(config) - 200 * abs(config["epsilon"] - config["alpha"] / 5)

    axes = {"algo": ALGOS, "alpha": [0.1, 0.5, 1.0], "epsilon": [0.02, 0.1, 0.2], "seeds": [50]}
    return write(tmp_path_factory.mktemp("sweep"), axes, ridge)


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_sensitivity_draws_the_best_the_slice_and_the_optimum(sweep):
    figure = figures.sensitivity(sweep, "alpha", where={"algo": "sarsa"})
    best, cut, optimum = (line.get_ydata() for line in figure.axes[0].lines)
    table = sweep.table.query("algo == 'sarsa'")
    assert best.tolist() == table.groupby("alpha").mean_return.max().tolist()
    assert cut.tolist() == table.query("epsilon == 0.1").mean_return.tolist() != best.tolist()
    assert list(optimum) == [-5, -5]
    assert "95% Student t interval of the mean, n = 50 runs" in figure.get_label()


def test_an_algorithm_keeps_its_colour(sweep):
    together = figures.sensitivity(sweep, "alpha").legends[0].legend_handles[1]
    alone = figures.curves(sweep, where={"algo": "qlearning"}).axes[0].lines[0]
    assert together.get_color() == alone.get_color()


@pytest.mark.parametrize(
    ("values", "scale"),
    [([0.001, 0.01, 0.1], "log"), ([0.1, 0.5, 1.0], "linear"), ([0.0, 0.001, 0.01, 0.1], "symlog")],
)
def test_the_axis_suits_the_values(tmp_path, values, scale):
    figure = figures.sensitivity(write(tmp_path, {"epsilon": values}), "epsilon")
    assert figure.axes[0].get_xscale() == scale


def test_a_collapsed_setting_is_off_the_scale_and_a_diverged_one_is_marked(tmp_path):
    scores = {0.2: -30, 0.4: -25, 0.6: -35, 0.8: -1000, 1.0: np.inf}
    figure = figures.sensitivity(
        write(tmp_path, {"alpha": scores}, lambda c: scores[c["alpha"]]), "alpha"
    )
    assert figure.axes[0].get_ylim()[0] > -50
    assert {"off the scale", "diverged"} <= set(legend(figure))
    assert [text.get_text() for text in figure.axes[0].texts] == ["optimum", "−1,000"]


def test_only_the_bad_side_goes_off_the_scale():
    assert on_scale([0.3, 0.4, 0.5, 1e9], -1).tolist() == [True, True, True, False]
    assert on_scale([0.3, 0.4, 0.5, 1e9], 1).all()


def test_grids_are_panels_or_dashes_and_published_values_find_their_panel(tmp_path):
    sweep = write(tmp_path, {"grid": ["early", "late"], "algo": ALGOS, "alpha": [0.1, 0.5]})
    published = [{"grid": "late", "algo": "sarsa", "at": 0.5, "value": -31}]
    panels = figures.sensitivity(sweep, "alpha", published=published).axes
    stars = [[m.get_xydata().tolist() for m in ax.lines if m.get_marker() == "*"] for ax in panels]
    assert stars == [[], [[[0.5, -31]]]]
    (ax,) = figures.sensitivity(sweep, "alpha", panels=[], exact=False, ylim=[-160, 0]).axes
    assert [line.get_linestyle() for line in ax.lines] == ["-", "--", "-", "--"]
    assert ax.get_ylim() == (-160, 0)


def test_learning_curves_show_the_winner_with_its_spread(sweep):
    figure = figures.curves(sweep, where={"algo": "sarsa"}, exact=False)
    (mean,) = (line.get_ydata() for line in figure.axes[0].lines)
    low, high = (figure.data[end][len(mean) :] for end in ("low", "high"))
    kept = read_curve(
        sweep.fresh(sweep.setting(algo="sarsa", alpha=0.5, epsilon=0.1)), "returns"
    ).kept
    assert legend(figure) == ["SARSA (α = 0.5, ε = 0.1)", "90% of single runs"]
    # With 50 runs the tolerance interval is their whole range.
    assert np.allclose([mean, low, high], [kept.mean(axis=0), kept.min(axis=0), kept.max(axis=0)])


def test_heat_map_cells_sit_at_their_values(sweep):
    ax = figures.heatmap(sweep, "alpha", "epsilon").axes[0]
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    expected = sweep.setting(algo="sarsa", alpha=1.0, epsilon=0.02).score("mean_return").mean
    assert ax.get_title() == "SARSA" and cells[2, 0] == f"−{-expected:.3g}"


def test_maps_draw_greedy_arrows_and_the_path(sweep):
    ax = figures.maps(sweep).axes[0]
    arrows = ax.collections[-1]  # the made-up values favour the last action, left
    assert len(arrows.U) == 9 and (arrows.U < 0).all() and not arrows.V.any()
    assert ax.lines[0].get_xydata().tolist() == [[0, 2], [0, 1], [1, 1], [2, 1], [3, 1], [3, 2]]
    assert ax.get_title().endswith("5 steps")


def test_the_histogram_gives_each_whole_return_its_share(tmp_path):
    write(tmp_path, {"algo": ["sarsa"]})
    add(tmp_path, {"algo": "qlearning"}, games=[[1, 1, 1, 3]])
    shares, edges, _ = figures.games(load(tmp_path)).axes[0].patches[0].get_data()
    assert (shares.tolist(), edges.tolist()) == ([0.75, 0, 0.25], [0.5, 1.5, 2.5, 3.5])


def test_many_conditions_give_a_bounded_figure(tmp_path):
    figure = figures.curves(write(tmp_path, {"env.slip": [k / 100 for k in range(40)]}))
    assert len(figure.axes) == 12 and "first 12 of 40 panels" in figure.get_label()


def test_figures_draw_into_given_axes_and_leave_global_state_alone(sweep):
    before, figure = dict(matplotlib.rcParams.copy()), Figure()
    axes = figure.subplots(1, 4)
    assert figures.sensitivity(sweep, "alpha", ax=axes[0]) is figure
    figures.importance(sweep, ax=axes[1])
    figures.heatmap(sweep, "alpha", "epsilon", ax=axes[2:])
    assert all(ax.has_data() for ax in axes) and dict(matplotlib.rcParams.copy()) == before
    with pytest.raises(UserError, match="the figure has 2 panels"):
        figures.maps(sweep, ax=axes[0])


def test_bad_options_name_the_fix(sweep):
    with pytest.raises(UserError, match=re.escape("no key alpah. Did you mean alpha?")):
        figures.sensitivity(sweep, "alpah")
    with pytest.raises(UserError, match="y=alpha repeats x"):
        figures.heatmap(sweep, "alpha", "alpha")
    with pytest.raises(UserError, match="curve lengths"):
        figures.curves(sweep, "lengths")


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("config.planning", {"matplotlib", "numba"}),
        ("report.build", {"numba", "matplotlib.pyplot", "scipy.stats", "pandas"}),
    ],
)
def test_slow_libraries_are_not_imported(module, heavy):
    code = f"import sys, tdsweep.{module}; print(*sys.modules)"
    assert not heavy & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
