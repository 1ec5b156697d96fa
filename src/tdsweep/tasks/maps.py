"""Maps as people draw them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tdsweep.common.files import read_text

# (row, column): up, right, down, left; then the diagonals, clockwise from up-right; then stay.
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1), (0, 0)]
ARROWS = "↑→↓←↗↘↙↖·"
MOST_CELLS = 250_000
WORDS = {"start": "S", "goal": "G", "floor": ".", "wall": "#", "cliff": "C", "hole": "H"}
LETTERS = {letter: letter for letter in WORDS.values()} | {"F": ".", "": "."}
MOVING_AI = dict.fromkeys("@OTW", "#")
_MOVING_AI_HEADER = r"type\W+\w+\W+(height|width)\W+(\d+)\W+(?:height|width)\W+(\d+)\W+map\W*"
_SIZE = r"(?:[a-z]{3,}\W*)?(\d+)(?:(?:\s*[,;x×]\s*|\s+)(?:[a-z]{3,}\W*)?(\d+))?[\s,;]*"
Lines = dict[int, str]  # by their numbers


def read_legend(given: Any) -> dict[str, str]:
    """By symbol, our letter. It takes {X: wall}, {X: '#'}, {wall: X} and {wall: [X, Y]}."""
    if not isinstance(given, dict):
        raise ValueError("use a mapping, such as {1:wall,0:floor}.")
    legend: dict[str, str] = {}
    for key, value in given.items():
        if (word := str(key).lower()) in WORDS:
            symbols = value if isinstance(value, list) else [value]
            legend |= dict.fromkeys(map(str, symbols), WORDS[word])
        elif letter := WORDS.get(str(value).lower()) or LETTERS.get(str(value).upper()):
            legend[str(key)] = letter
        else:
            raise ValueError(f"say what {key} is: {', '.join(WORDS)}.")
    return legend


def read_map(value: Any, legend: Mapping[str, str]) -> list[str]:
    """The rows of a map file, or of a map written in the config, in our letters."""
    if isinstance(value, str):
        text = (value if "\n" in value else read_text(Path(value))).splitlines()
    elif isinstance(value, list) and all(isinstance(row, str | list) for row in value):
        text = [row if isinstance(row, str) else ",".join(map(str, row)) for row in value]
    else:
        raise ValueError("give a text file or a list of quoted rows, such as ['S.#','..G'].")
    lines = {number: line for number, line in enumerate(text, 1) if line.strip(" ")}
    if not _is_tabbed(lines):
        lines = {number: line for number, line in lines.items() if line.strip()}
    lines, letters = _below_header(lines, legend)
    cells = _cells(lines, legend)
    letters = letters | {symbol.upper(): letter for symbol, letter in legend.items()}
    width = len(next(iter(cells.values()), ""))
    if len(cells) * width > MOST_CELLS:
        raise ValueError(f"the map has {len(cells) * width:,} cells. Use at most {MOST_CELLS:,}.")
    for number, row in cells.items():
        for cell in (c for c in dict.fromkeys(row) if c not in legend and c.upper() not in letters):
            usual = ", ".join(f"{letter} {word}" for word, letter in WORDS.items())
            raise ValueError(
                f"row {number} has {cell!r}. Use {usual}, or say what it is, as in"
                f" 'env.legend={{wall:\"{cell}\"}}'."
            )
        if len(row) != width:
            raise ValueError(
                f"row {number} has {len(row)} cells, but the first has {width}."
                " Make all rows equally long, with . for floor."
            )
    return ["".join(legend.get(c) or letters[c.upper()] for c in row) for row in cells.values()]


def _below_header(lines: Lines, legend: Mapping[str, str]) -> tuple[Lines, dict[str, str]]:
    """The lines of the grid itself, and the letters of its format."""
    texts = [line.strip().lower() for line in lines.values()]

    def shape(skipped: int) -> list[int]:
        rows = list(_cells(dict(list(lines.items())[skipped:]), legend).values())
        return sorted([len(rows), len(rows[0])]) if rows else [0, 0]

    skipped, letters = 0, LETTERS
    if match := re.fullmatch(_MOVING_AI_HEADER, " ".join(texts[:4])):
        skipped, letters, stated = 4, LETTERS | MOVING_AI, [int(match[2]), int(match[3])]
    elif len(texts) > 1 and (match := re.fullmatch(_SIZE, texts[0])):
        stated, skipped = [int(n) for n in match.groups() if n], 1
        if len(stated) == 1 and re.fullmatch(_SIZE, texts[1]):
            both = sorted([*stated, *map(int, re.findall(r"\d+", texts[1]))])
            stated, skipped = (both, 2) if both == shape(2) else (stated, 1)
        first = _cells({0: texts[0]}, legend)[0] if not re.search("[a-z]", texts[0]) else ["?"]
        is_row = all(cell in legend for cell in first)
        if is_row and (len(first) == len(_cells({0: texts[1]}, legend)[0])):
            return lines, letters
        if not {*stated} <= {*shape(skipped)} and (len(stated) == 1 or min(stated) < 2):
            return lines, letters  # a row of digits, for which the legend is missing
    if (
        skipped
        and sorted(stated) not in ([n] for n in shape(skipped))
        and sorted(stated) != shape(skipped)
    ):
        raise ValueError(
            f"its header gives the size {' by '.join(map(str, stated))}, but the grid below is"
            f" {' by '.join(map(str, shape(skipped)))}. Mend one of them."
        )
    return dict(list(lines.items())[skipped:]), letters


def _is_tabbed(lines: Lines) -> bool:
    """Whether tabs separate its cells, and do not merely indent its rows."""
    tabbed = [line.split("\t") for line in lines.values() if "\t" in line and line.strip()]
    return bool(tabbed) and all(
        len(_symbol(cell)) < 2 or _is_number(cell) for row in tabbed for cell in row
    )


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"\s*-?\d+(\.0*(e\+0+)?)?\s*", cell))


def _symbol(cell: str) -> str:
    return str(int(float(cell))) if _is_number(cell) else cell.strip(" \t\"'[]")


def _cells(lines: Lines, legend: Mapping[str, str]) -> dict[int, list[str]]:
    stripped = {number: line.strip() for number, line in lines.items()}
    marks = "".join(stripped.values())
    between = next((mark for mark in ",;" if mark in marks and mark not in legend), None)
    if between := between or ("\t" if _is_tabbed(lines) else None):
        rows = {number: [*map(_symbol, line.split(between))] for number, line in lines.items()}
        ends = [row[-1] for row in rows.values()]
        # Where floor is spelt out, an empty last cell is only a comma that ends the line.
        if all(all(row[:-1]) for row in rows.values()) and not any(ends[:-1] or ends):
            widths = {len(row) - (not row[-1]) for row in rows.values()}
            rows = {n: row if row[-1] or len(widths) > 1 else row[:-1] for n, row in rows.items()}
        return rows
    if " " in legend:
        return {number: list(line) for number, line in lines.items()}
    if not re.search(r"\s", marks):
        return {number: list(line) for number, line in stripped.items()}
    is_uneven = len({*re.findall(r"\s+", marks)}) > 1 and not re.search(r"\d", marks)
    for number, line in stripped.items():
        if is_uneven or any(len(word) > 1 and not _is_number(word) for word in line.split()):
            raise ValueError(
                f"line {number} is no row of cells: a blank is not floor, nor # a comment."
                " Use . for floor, or give 'env.legend={floor:\" \"}'."
            )
    return {
        n: [w if len(w) < 2 else _symbol(w) for w in line.split()] for n, line in stripped.items()
    }


def with_cell(rows: list[str], letter: str, cell: list[int]) -> list[str]:
    """With this cell as the only one of its kind."""
    if len(cell) != 2 or cell[0] >= len(rows) or cell[1] >= len(rows[0]):
        raise ValueError(f"give [row,column], from [0,0] to [{len(rows) - 1},{len(rows[0]) - 1}].")
    (row, column), rows = cell, [one.replace(letter, ".") for one in rows]
    if rows[row][column] == "#":
        raise ValueError("that is a wall. Choose another [row,column]; row 0 is on top.")
    rows[row] = rows[row][:column] + letter + rows[row][column + 1 :]
    return rows
