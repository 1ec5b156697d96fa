"""`tdsweep paper`, with a real LaTeX where there is one."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from synthetic import write

import tdsweep
from tdsweep.commands.paper import paper
from tdsweep.common.component import shipped
from tdsweep.config.classes import PACKAGES
from tdsweep.report.paper.latex import escaped
from tdsweep.report.paper.methods import entries, keys_in

AWKWARD = [r"[a_b&c%$#{^~\input", "*é--ж😀<λ>"]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on PATH")


def compiles(folder, body):
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}x"
    Path(folder, "main.tex").write_text(rf"{start} {body} \end{{document}}", "utf-8")
    for command in (["pdflatex", "-halt-on-error", "main"], ["bibtex", "main"])[
        : 1 + ("bibl" in body)
    ]:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", input=""
        )
        assert done.returncode == 0 and "Warning--" not in done.stdout, done.stdout[-1500:]
    return True


@needs_latex
def test_it_compiles_with_awkward_names(tmp_path):
    spec = {"kind": "curves", "title": r"100% of $\alpha_0$ & $5", "name": "a,b=c"}
    write(tmp_path, {"algo": AWKWARD, "grid": AWKWARD, "alpha": [0.1, 0.5]}, figures=[spec])
    paper([str(tmp_path)], {})
    body = (
        r"\input{table}\input{figures}\nocite{*}\bibliographystyle{plain}\bibliography{references}"
    )
    assert compiles(tmp_path / "paper", body)
    for file in tmp_path.glob("paper/*.pdf"):
        if file.stem != "main":
            content = file.read_bytes()
            assert b"FontFile2" in content and b"Type3" not in content
            assert (
                re.search(rb"MediaBox \[ 0 0 (234|486) ", content)
                and file.with_suffix(".csv").exists()
            )


@needs_latex
def test_any_text_and_every_reference_compiles(tmp_path):
    rng, letters = np.random.default_rng(0), [*map(chr, range(1, 1200)), *"−₀😀", *r"$$\\^_{}" * 60]
    cells = (escaped("".join(rng.choice(letters, 12)), maths=True) for _ in range(1500))
    Path("references.bib").write_text("\n".join(entries().values()), "utf-8")
    lines = "\n".join(rf"\textbf{{{cell}}}\par" for cell in cells)
    assert compiles(".", lines + r"\nocite{*}\bibliographystyle{plain}\bibliography{references}")


def test_every_source_has_its_reference():
    assert keys_in("van Hasselt 2010; Sutton and Barto 2018, section 6.7") == [
        "vanhasselt2010",
        "sutton2018",
    ]
    for cls in (cls for package in PACKAGES.values() for cls in shipped(package).values()):
        keys = keys_in(cls.source)
        assert len(keys) == len(re.findall(r"\d{4}", cls.source)) and {*keys} <= entries().keys(), (
            cls
        )


@pytest.mark.parametrize(("lead", "confirm", "bold"), [(5, True, 1), (0, True, 0), (5, False, 0)])
def test_only_a_real_win_is_bold(tmp_path, lead, confirm, bold):
    axes = {"algo": ["sarsa", "qlearning"], "alpha": [0.1, 0.5]}
    write(tmp_path, axes, lambda config: lead * (config["algo"] == "sarsa"), confirm)
    paper([str(tmp_path)], {})
    table = (tmp_path / "paper/table.tex").read_text("utf-8")
    assert table.count("textbf") == bold and ("too good" in table) == (not confirm)


def test_the_methods_are_those_of_this_sweep():
    ranges = "alpha=tag(log,interval(0.05,1))", "epsilon=0.01,0.1", "search.runs=100"
    sweep = tdsweep.run(
        "algo=sarsa,qlearning", *ranges, "episodes=10", "seeds=30", "confirm=44", "formats=[]"
    )
    paper([str(sweep.path)], {})
    text, cited = (
        Path(sweep.path, "paper", name).read_text("utf-8")
        for name in ("methods.md", "references.bib")
    )
    spent = sweep.trials.query("algo == 'sarsa'")["runs"].sum()
    for words in (
        "α (searched from 0.05 to 1 on a log scale)",
        "ε (0.01, 0.1)",
        "10 episodes, γ = 1",
        f"{spent} runs of iterated racing",
        "run 44 times",
        "Holm",
        np.__version__,
    ):
        assert words in text
    assert set(re.findall(r"@(\w+)", text)) == set(re.findall(r"^@\w+\{(\w+)", cited, re.M))
    assert "pocock" not in text and "after 1,500 steps" in text and "size = 4 × 12" in text


def test_other_files_are_safe(tmp_path):
    write(tmp_path, {"alpha": [0.5]})
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/table.tex").write_text("mine")
    with pytest.raises(tdsweep.UserError, match="holds other files"):
        paper([str(tmp_path)], {})


def test_a_key_called_map_need_be_no_grid(tmp_path):
    write(tmp_path, {"algo.map": ["north"]})
    paper([str(tmp_path)], {})
    assert "map = north" in (tmp_path / "paper/methods.md").read_text("utf-8")


def test_a_grid_is_described_by_what_it_has():
    paper([str(tdsweep.run("env=windy", "seeds=2", "episodes=2", "formats=[]", "out=a").path)], {})
    text = Path("a/paper/methods.md").read_text("utf-8")
    assert "wind = 0 0 0 1 1 1 2 2 1 0" in text and "cliff" not in text


def test_unconfirmed_winners_are_called_flattered(capsys):
    line = "algo=sarsa,qlearning env=cliff,windy alpha=0.1,0.5 seeds=3 episodes=9 confirm=false"
    paper([str(tdsweep.run(*line.split(), "formats=[]", "out=a").path)], {})
    assert "on the runs that chose its settings" in capsys.readouterr().out
    assert "scored on the runs that chose them" in Path("a/paper/methods.md").read_text("utf-8")
