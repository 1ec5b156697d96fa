"""methods.md and references.bib: what was done in this sweep, and whose work it used."""

import re
from collections.abc import Iterator
from importlib import resources

from tdsweep.analysis import sequential
from tdsweep.analysis.design import own_values, varied
from tdsweep.analysis.findings import Findings
from tdsweep.analysis.labels import levels, qualified
from tdsweep.analysis.stats import SIGNIFICANCE
from tdsweep.analysis.sweep import Sweep
from tdsweep.common.phrases import count, listing, span
from tdsweep.report import question
from tdsweep.report.wording import measure

OURS = """@misc{tdsweep,
  author = {{The tdsweep maintainers}},
  title = {tdsweep: Config-driven Parameter Sweeps for Tabular Reinforcement Learning},
  note = {Version %s}
}"""
_PACKAGES = {"python": "Python", "numpy": "NumPy", "numba": "Numba"}


def entries() -> dict[str, str]:
    """The references that ship, by key."""
    text = (resources.files(__package__) / "references.bib").read_text("utf-8")
    return {
        entry.partition("{")[2].partition(",")[0]: entry for entry in text.strip().split("\n\n")
    }


def keys_in(source: str) -> list[str]:
    """ "van Hasselt 2010; Sutton and Barto 2018, section 6.7" has vanhasselt2010 and sutton2018."""
    works = re.findall(r"(?:^|; |as in )(.+?)(?:,| and | et al\.| (?=\d{4}))(?:.*?)(\d{4})", source)
    return [re.sub("[^a-z]", "", author.lower()) + year for author, year in works]


def as_text(words: str) -> str:
    """For Markdown."""
    return re.sub(r"([\\`*_\[\]<>$@#~^&|])", r"\\\1", words)


def _cited(sweep: Sweep, group: str) -> str:
    names, named = sweep.names, []
    for option in levels(sweep.settings, group):
        source = names.source(group, option)
        keys = [] if f"{group}={option}" in names.own else keys_in(source)
        if group == "env" and any(
            s.keys[group] == option and "env.id" in s.keys for s in sweep.settings
        ):
            keys.append("towers2024")
        citation = (
            f" [{'; '.join(f'@{key}' for key in keys)}]"
            if keys
            else f" ({as_text(source)})" * bool(source)
        )
        values = names.pairs(
            own_values([s for s in sweep.settings if s.keys[group] == option], group)
        )
        named.append(as_text(qualified(names.value(group, option), values)) + citation)
    return listing(named)


def _sentences(sweep: Sweep, findings: Findings) -> Iterator[str]:
    contests = [finding.contest for finding in findings.by_condition]
    verb = "compared" if len(levels(sweep.settings, "algo")) > 1 else "ran"
    yield f"We {verb} {_cited(sweep, 'algo')} on {_cited(sweep, 'env')}."
    if held := question.held(sweep, complete=True):
        yield f"All runs had {as_text(held)}, where these apply."
    for start, is_swept in (("We varied", True), ("By algorithm or task, we set", False)):
        if phrases := [f"{one.replace(': ', ' (', 1)})" for one in varied(sweep, is_swept)]:
            yield f"{start} {as_text(listing(phrases))}."
    tasks: dict[str, dict[str, None]] = {}
    for first in (contest.settings[0] for contest in contests):
        tasks.setdefault(measure(first), {})[sweep.names.value("env", first.keys["env"])] = None
    scored = (words + f" on {listing(own)}" * (len(tasks) > 1) for words, own in tasks.items())
    yield f"A run's score is its {as_text(listing(scored))}."
    yield from _tuning(sweep)
    if fresh := question.fresh_runs(sweep):
        share = "Each" if all(c.is_confirmed for c in contests if c.has_choice) else "In part, each"
        yield (
            f"{share} algorithm's best setting was then run {span(fresh)} times on fresh"
            " random streams, and the table reports those runs."
        )
    if any(w.is_flattered for c in contests for w in c.winners):
        some = "Some winners" if fresh else "Winners"
        yield f"{some} were scored on the runs that chose them, which biases their scores upward."
    yield "Intervals of means are 95% Student t intervals over runs."
    if pairs := [one for finding in findings.by_condition for one in finding.comparisons]:
        yield _tests(findings, all(one.paired for one in pairs))
    if findings.environments:
        yield (
            "Across tasks, scores were scaled by their 5th and 95th percentiles [@adkins2024], and"
            " summarised after [@agarwal2021], by a bootstrap that resamples seeds for all tasks"
            " together, since the tasks share them."
        )


def _tuning(sweep: Sweep) -> Iterator[str]:
    for method in dict.fromkeys(one.record.method for one in sweep.searches):
        own = [one for one in sweep.searches if one.record.method == method]
        budgets = span({one.record.runs for one in own})
        how = (
            "random search"
            if method == "random"
            else "iterated racing, after irace [@lopezibanez2016]"
        )
        algos = as_text(
            listing(dict.fromkeys(sweep.names.value("algo", one.winner.algo) for one in own))
        )
        yield f"We tuned {algos} under each condition with {budgets} runs of {how}."
    if cutoffs := {t.cutoff for one in sweep.searches for t in one.record.trials if t.cutoff}:
        yield (
            "Before the finalists were chosen, some searches cut episodes off after"
            f" {span(cutoffs)} steps."
        )
    if plain := [setting for setting in sweep.settings if not setting.is_searched]:
        runs, size = span({setting.runs for setting in plain}), len(plain)
        noun = "further setting" if sweep.searches else "setting"
        yield f"{count(size, noun)} had {runs} independent runs{' each' * (size > 1)}."


def _tests(findings: Findings, are_paired: bool) -> str:
    contests = (finding.contest for finding in findings.by_condition)
    if verdict := next((c.verdict for c in contests if c.verdict and c.is_confirmed), None):
        level = sequential.SPENT * SIGNIFICANCE
        return (
            "Fresh runs were added until each pair of algorithms was told apart, or shown equal"
            f" within {verdict['margin']:g} standard deviations of a run, or had"
            f" {verdict['most_runs']:,} runs, by repeated confidence intervals on paired runs"
            f" [@pocock1977; @jennison1989] at an overall level of {level:.1%}"
            " for each condition."
        )
    kind = "paired t tests" + " (Welch's where runs shared no seed)" * (not are_paired)
    return (
        f"Algorithms were compared by two-sided {kind} at the 5% level, with Holm's correction"
        " [@holm1979] over the pairs of each condition."
    )


def methods(sweep: Sweep, findings: Findings) -> tuple[str, str]:
    """The Markdown, with citations as Pandoc reads them, and its BibTeX."""
    plans = sweep.sources.plans

    def versions(package: str) -> str:
        found = dict.fromkeys(plan.versions[package] for plan in plans if package in plan.versions)
        return listing(found) if found else "unknown"

    tools = listing(f"{name} {versions(package)}" for package, name in _PACKAGES.items())
    made = f"All runs were made with tdsweep {versions('tdsweep')} [@tdsweep], on {tools}."
    text = " ".join([*_sentences(sweep, findings), made]) + "\n"
    known = entries() | {"tdsweep": OURS % versions("tdsweep")}
    cited = sorted(set(re.findall(r"(?<!\\)@(\w+)", text)))
    return text, "\n\n".join(known[key] for key in cited) + "\n"
