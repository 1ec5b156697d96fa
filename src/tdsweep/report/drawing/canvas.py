"""A figure in the making: its options, panels, legend, notes and data."""

import io
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tdsweep.analysis.labels import text
from tdsweep.analysis.names import Names, words_in
from tdsweep.analysis.tables import Columns
from tdsweep.common.errors import UserError, suggest
from tdsweep.report.drawing.layout import Frame, lay_out
from tdsweep.report.drawing.text import plain, with_maths

Target = Axes | Sequence[Axes] | np.ndarray | None
Content = TypeVar("Content")
MOST_PANELS, MOST_LABELS = 12, 24
DPI = 150
BESIDE, NARROW = 0.9, 3.5  # inches: that words take beside a panel, and of one that gets small type


class NothingToDraw(UserError):
    """The sweep holds nothing for this kind of figure."""


class ReportFigure(Figure):
    """A figure that pyplot does not know of, and that notebooks show all the same."""

    data: Columns = {}  # the numbers that it draws
    columns = 1  # of panels
    style: Any = {}  # under which it was made

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(self.style | {"pdf.fonttype": 42}):  # journals refuse Type 3
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png")
        return image.getvalue()


class Canvas:
    def __init__(self, ax: Target, options: Mapping[str, Any], names: Names | None = None) -> None:
        self.options, self.names = options, names or Names()
        self.xlabels: dict[Axes, str] = {}  # of the panels that have their own
        self.ylabels: dict[Axes, str] = {}
        self.legend: dict[str, Artist] = {}
        self.key: dict[str, Artist] = {}  # the marks that are not lines of ours; they come last
        self.notes: list[str] = []
        self.fixed = ""  # what holds for all of it
        self.data: list[Columns] = []
        self.has_bands = options.get("band", True)
        self._labels = {k: with_maths(v, "labels") for k, v in options.get("labels", {}).items()}
        self._words: set[str] = set()  # that a label could have replaced
        self._borrowed = ax is not None
        self._axes: list[Axes] = (
            list(np.ravel(np.array(ax, dtype=object))) if ax is not None else []
        )
        self.room = len(self._axes) or MOST_PANELS

    def panels(
        self,
        contents: Mapping[str, Content],
        lack: str,
        aspect: float | None = None,
        across: int = 3,
        lines: float = 0,
    ) -> list[tuple[Axes, Content]]:
        """Axes for each of `contents`, by title. `lack` says what is missing if there is none.

        `lines` of text must fit down a panel's side.
        """
        if not contents:
            raise NothingToDraw(f"There is nothing to draw: {lack}.")
        if self._borrowed and self.room < len(contents):
            raise UserError(
                f"ax holds {len(self._axes)} axes, but the figure has {len(contents)} panels."
                " Pass a list of axes, or choose one panel with where={...}."
            )
        if not self._borrowed:
            if len(contents) > MOST_PANELS:
                self.note(f"The first {MOST_PANELS} of {len(contents):,} panels are shown.")
            figure = ReportFigure(dpi=DPI)
            self._axes = [figure.add_axes((0, 0, 1, 1)) for _ in list(contents)[:MOST_PANELS]]
        self._axes = self._axes[: len(contents)]
        self._titles = dict(zip(self._axes, contents, strict=False))
        self._measure({1: 1, 2: 2, 4: 2}.get(len(self._axes), across), aspect)
        self._least = 0.19 * lines * self._scale
        for ax, title in self._titles.items():
            ax.set_title(title, fontsize=9.5, y=1, pad=4)
            ax.spines[["top", "right"]].set_visible(False)
        return list(zip(self._axes, contents.values(), strict=False))

    def _measure(self, columns: int, aspect: float | None) -> None:
        """Sizes in the drawing code are those for 10-point type, and scale with it."""
        given, usual = self.options.get("width"), matplotlib.rcParams["font.size"]
        columns = min(columns, max(int(given / 1.6), 1)) if given else columns
        is_narrow = given and given / columns < NARROW and usual == 10
        self._columns, self._scale = (
            columns,
            self.options.get("fontsize", 8 if is_narrow else usual) / 10,
        )
        width = (
            max(given / columns / self._scale - BESIDE, 0.6)
            if given
            else (5.9, 3.9, 3.1)[columns - 1]
        )
        self.panel_width = width
        self.panel_height = width * (
            aspect or (0.6 if width > 4 else 0.75 if width > 2.4 else 0.95)
        )

    def named(self, words: str) -> str:
        """With the user's labels and display names, as matplotlib is to have it."""
        self._words |= words_in(words)
        return plain(self.names.translated(words, self._labels))

    def axis_name(self, key: str, is_long: bool = True) -> str:
        self._words.add(key)
        return self._labels.get(key) or (self.names.axis if is_long else self.names.key)(key)

    def value_name(self, key: str, value: Any) -> str:
        spellings = (f"{key}={text(value)}", text(value))
        self._words |= {*spellings}
        own = next((self._labels[one] for one in spellings if one in self._labels), None)
        return own or self.names.value(key, value)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def band(self, ax: Axes, x: Any, low: Any, high: Any, color: Any, **look: Any) -> None:
        if self.has_bands:
            ax.fill_between(x, low, high, color=color, linewidth=0, **{"alpha": 0.22, **look})

    def record(self, ax: Axes, line: str, **columns: Any) -> None:
        """Numbers that are drawn, for the figure's CSV."""
        size = max(len(one) if np.ndim(one) else 1 for one in columns.values())
        own = {"panel": self._titles[ax], "line": line, **columns}
        self.data.append({k: np.broadcast_to(np.array(v, object), size) for k, v in own.items()})

    def _own(self, field: str, usual: str) -> str:
        given = self.options.get(field)
        return plain(usual if given in (None, True) else with_maths(given or "", field))

    def finish(self, title: str, xlabel: str = "", ylabel: str = "") -> Figure:
        described = (
            given if isinstance(given := self.options.get("title"), str) else title,
            self.fixed,
            " ".join(self.notes),
        )
        title = self._own("title", title)
        for index, ax in enumerate(self._axes):
            ax.title.set_text(self.named(ax.get_title()))
            ax.set_xlabel(self._own("xlabel", self.xlabels.get(ax, xlabel)), fontsize=10)
            if self._borrowed or index % self._columns == 0 or len(set(self.ylabels.values())) > 1:
                ax.set_ylabel(self._own("ylabel", self.ylabels.get(ax, ylabel)), fontsize=10)
            ax.set(**{name: self.options[name] for name in self.options.keys() & {"xlim", "ylim"}})
        if len(self.legend) > MOST_LABELS:
            self.note(f"The legend names the first {MOST_LABELS} of {len(self.legend):,} lines.")
        lines = [(self.named(label), handle) for label, handle in self.legend.items() if label]
        legend = dict(lines[:MOST_LABELS]) | {self.named(k): one for k, one in self.key.items()}
        subtitle, notes = self.named(self.fixed), " ".join(map(self.named, self.notes))
        self._check_names()
        figure: Any = self._axes[0].get_figure(root=True)
        if not self._borrowed:
            rest = (
                self.names.translated(one, self.options.get("labels", {})) for one in described[1:]
            )
            sentences = (one for one in (described[0], *rest) if one)
            figure.set_label(" ".join(one + "." * (one[-1] not in ".?!") for one in sentences))
            figure.data, figure.columns = _joined(self.data), self._columns
        footnote, subtitle = (
            self._own("footnote", notes.replace(r"\$", "$")),
            subtitle * (self.options.get("footnote") is not False),
        )
        if self._borrowed:
            self._annotate_borrowed(title, legend, f"{subtitle}{'. ' * bool(subtitle)}{footnote}")
            return figure
        panel = self.panel_width * self._scale, self.panel_height * self._scale
        sizes = self.options.get("width"), self.options.get("height"), self._scale
        lay_out(
            figure,
            self._axes,
            Frame(self._columns, panel, self._least, *sizes, title, subtitle, footnote, legend),
        )
        return figure

    def _check_names(self) -> None:
        for field in ("labels", "colors"):
            for word in self.options.get(field, {}).keys() - self._words:
                fix = suggest(
                    word, sorted({*self.names.algorithms, *filter(_is_pair, self._words)})
                )
                raise UserError(f"{field}: {word} matches nothing in this figure. {fix}")

    def _annotate_borrowed(self, title: str, legend: Mapping[str, Artist], notes: str) -> None:
        first, entries = self._axes[0], (list(legend.values()), list(legend))
        if len(self._axes) == 1 and ("title" in self.options or not first.get_title()):
            first.set_title(title, fontsize=10)
        if legend and first.images and not first.get_xlabel():  # a map has no empty corner
            first.legend(*entries, fontsize=8, ncols=4, loc=(0, -0.2), frameon=False)
        elif legend:
            first.legend(*entries, fontsize=8)
        caption = textwrap.fill(notes, max(int(first.bbox.width / first.figure.dpi * 18), 12))
        place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
        first.annotate(caption, (0, 0), (0, -38), va="top", fontsize=7, alpha=0.75, **place)


def _is_pair(word: str) -> bool:
    return bool(re.fullmatch(r"[\w.]+=\S+", word))


def _joined(pieces: Sequence[Columns]) -> Columns:
    names = dict.fromkeys(name for piece in pieces for name in piece)
    columns = {
        name: [cell for piece in pieces for cell in piece.get(name, [None] * len(piece["line"]))]
        for name in names
    }
    return {name: cells for name, cells in columns.items() if any(c != "" for c in cells)}
