"""Display names: what a reader calls a key, an option and a value."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tdsweep.analysis.labels import brief
from tdsweep.analysis.parts import NULL
from tdsweep.common.component import shipped
from tdsweep.config.classes import PACKAGES

# A key's symbol, and what an axis says before that.
_SYMBOLS = {
    "alpha": ("α", "Step size"),
    "epsilon": ("ε", "Exploration"),
    "gamma": ("γ", "Discount"),
    "q_init": ("Q₀", "First value"),
    "beta": ("β", "Weight"),
    "algo.lam": ("λ", "Trace decay"),
    "algo.n": ("n", "Steps"),
    "algo.c": ("c", "Confidence"),
    "algo.m": ("m", "Visits"),
    "algo.beta": ("β", ""),
    "algo.kappa": ("κ", ""),
    "algo.sigma": ("σ", ""),
    "algo.theta": ("θ", ""),
}
_WORDS = {"algo": "algorithm", "env": "task", "grid": "variant", "env.max_steps": "cut-off"}
_TOKEN = r"[^\s()]*[^\s().,;:]"


class Names:
    def __init__(self, algorithms: Iterable[str] = (), own: Mapping[str, Sequence[str]] = {}):
        """`own` has the name and the source that a user's class gives itself, by GROUP=NAME."""
        self.own = own
        shown = {algo: self._described("algo", algo)[0] for algo in algorithms}
        uses = Counter(shown.values())
        self.algorithms = {algo: name if uses[name] == 1 else algo for algo, name in shown.items()}

    def _described(self, group: str, option: str) -> tuple[str, str]:
        cls = shipped(PACKAGES[group]).get(option)
        usual = (cls.display_name, cls.source) if cls else ("", "")
        name, source = self.own.get(f"{group}={option}", usual)
        return name or option, source

    def source(self, group: str, option: str) -> str:
        return self._described(group, option)[1]

    def key(self, key: str) -> str:
        if key in _SYMBOLS or key in _WORDS:
            return _WORDS.get(key) or _SYMBOLS[key][0]
        words = re.sub(r"^(algo|env|policy)\.", "", key).replace("eval.", "greedy ")
        words = re.sub(r"[._]", " ", words)
        return re.sub(r"\b(alpha|epsilon)\b", lambda word: _SYMBOLS[word[0]][0], words)

    def axis(self, key: str) -> str:
        name = self.key(key)
        may_be_own = key.startswith("algo.") and any(one.startswith("algo=") for one in self.own)
        if key in _SYMBOLS and not may_be_own:
            return f"{_SYMBOLS[key][1]} {name}".strip()
        return name[0].upper() + name[1:] if name[0].isascii() and len(name) > 1 else name

    def value(self, key: str, value: Any) -> str:
        if key in PACKAGES:
            return (
                self.algorithms.get(value, "") * (key == "algo") or self._described(key, value)[0]
            )
        if key == "grid":
            return str(value).replace("_", " ")
        if value == NULL:
            return "1/n" if key == "alpha" else "none"
        return re.sub(r"^-(?=\d)", "−", brief(value))

    def pair(self, key: str, value: Any) -> str:
        shown = self.value(key, value)
        if key in ("algo", "env", "grid", "policy"):
            return shown
        if key in ("episodes", "steps") and shown.isdigit():
            return f"{int(shown):,} {key[:-1] if shown == '1' else key}"
        if key == "env.max_steps" and shown.isdigit():
            return f"cut off at {int(shown):,} steps"
        return f"{self.key(key)}{':' if key in PACKAGES else ' ='} {shown}"

    def pairs(self, values: Mapping[str, Any]) -> str:
        return ", ".join(self.pair(key, value) for key, value in values.items())

    def translated(self, words: str, labels: Mapping[str, str] = {}) -> str:
        """Text as the terminal has it, with display names for algorithms and each KEY=VALUE."""

        def name(match: re.Match) -> str:
            key, equals, value = (token := match[0]).partition("=")
            if token in labels or (value in labels and key in ("algo", "env", "grid")):
                return labels.get(token) or labels[value]
            if equals and re.fullmatch(r"[\w.]+", key):
                return f"{labels[key]} = {value}" if key in labels else self.pair(key, value)
            return self.algorithms.get(token, token)

        listed = re.sub(r"(=[^\s()]*[^\s().,;:]) (?=[\w.]+=)", r"\1, ", words)
        algos = "|".join(map(re.escape, self.algorithms)) or "$^"
        listed = re.sub(rf"^({algos}) (?=[\w.]+=)", r"\1, ", listed)
        return labels.get(words) or re.sub(_TOKEN, name, listed)


def words_in(text: str) -> set[str]:
    """All that a label may replace in it."""
    tokens = re.findall(_TOKEN, text)
    return {text, *tokens, *(part for token in tokens for part in token.split("=", 1))}
