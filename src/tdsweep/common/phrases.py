"""Small pieces of the text that users read."""

from collections.abc import Collection, Iterable


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def span(counts: Collection[int]) -> str:
    return " to ".join(f"{number:,}" for number in sorted({min(counts), max(counts)}))


def listing(items: Iterable[str], word: str = "and") -> str:
    *rest, last = items
    return f"{', '.join(rest)} {word} {last}" if rest else last


def unquoted(typed: str) -> str:
    """A value as it was typed, without the quotes that Hydra's grammar needs."""
    is_quoted = len(typed) > 1 and typed[0] == typed[-1] in "'\""
    return typed[1:-1].replace(f"\\{typed[0]}", typed[0]) if is_quoted else typed


def lowered(label: str) -> str:
    """For the middle of a sentence. RMS keeps its capitals."""
    return label[0].lower() + label[1:] if label[1:2].islower() else label
