"""The one error that users see without a traceback."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """Input that cannot be used. The message names the key, the value and the fix."""


def suggest(word: str, options: Iterable[str]) -> str:
    """The fix for a mistyped name: the nearest option or, when none is near, all of them."""
    options = list(options)
    if close := difflib.get_close_matches(word, options, n=1):
        return f"Did you mean {close[0]}?"
    return f"Choose from {', '.join(options)}."
