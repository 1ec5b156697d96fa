"""Time each feature. `python benchmarks/bench.py peers commands` picks parts.

The two sides of a row take turns, and each side's best time counts.
"""

import itertools
import math
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

import browsing
import families
import peers
import scalar
import scaling
import searching
from measure import HERE, SCRATCH, command, interleaved, ours, peer, typed, yardstick

DEMO = "-m algo=sarsa,qlearning alpha=0.1,0.5"
CLIFF, C_CLIFF = ours("seeds=10000"), yardstick("cliff", 4000, 0.06)
OVER_C = 2 if "NUMBA_CPU_NAME" in os.environ else 2.5  # with AVX2 only, or with AVX-512
MANY = "algo=sarsa,qlearning alpha=linspace(0.01,1,100) epsilon=linspace(0.01,0.3,50)"
MANY_TINY = f"{MANY} seeds=1 episodes=1 env.max_steps=10"


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def verdict(met, target):
    return f"{target}: {'met' if met else '**missed**'}" if target else ""


def speed(name, first, second, against, target=None, same_work=False, rounds=7):
    a, b = interleaved(rounds, first, second)
    if same_work and abs(a.mean - b.mean) > 4 * math.hypot(a.error, b.error):
        raise AssertionError(f"{name}: mean returns {a.mean:.3f} and {b.mean:.3f} disagree")
    ratio = a.rate / b.rate
    row(
        name,
        f"{a.rate / 1e6:.3g} M steps/s",
        f"{against}: {b.rate / 1e6:.3g}",
        f"{ratio:,.0f}×" if ratio > 99 else f"{ratio:.2f}×",
        verdict(target and ratio >= target, target and f"{target:,.3g}×".replace("1e+03", "1,000")),
    )


def duration(name, measure, target=None, rounds=5):
    (best,) = interleaved(rounds, measure)
    limit = verdict(target and best.seconds <= target, target and f"{target} s")
    row(name, f"{best.seconds:.2f} s, {best.megabytes:.0f} MB", "", "", limit)


def yardsticks():
    speed("Q-learning, cliff", CLIFF, C_CLIFF, "C", OVER_C, same_work=True)
    for name, line in {
        "SARSA": "algo=sarsa",
        "Expected SARSA": "algo=expected_sarsa",
        "Q-learning, ε and α decaying": "epsilon_schedule=exponential alpha_schedule=exponential",
    }.items():
        speed(f"{name}, cliff", ours(f"{line} seeds=10000"), C_CLIFF, "C", OVER_C)
    cartpole = ours("experiment=cartpole algo=qlearning blend=[] eval.episodes=null")
    speed("Q-learning, CartPole", cartpole, yardstick("cartpole", 2, 0.15), "C", 6, True, rounds=3)


def cores():
    speed("Two cores, one setting", ours("seeds=40000", 2), ours("seeds=40000"), "one core", 1.8)
    long = "experiment=cliff_alpha grid=asymptotic episodes=20000"
    speed(
        "Two cores, 57 settings of 10 long runs",
        ours(long, 2),
        ours(long),
        "one core",
        1.8,
        rounds=3,
    )


def peers_():
    for name, function, runs in (
        ("Gymnasium + NumPy", peers.gymnasium_loop, 8),
        ("table-rl", peers.table_rl_loop, 8),
        ("NumPy in lockstep", peers.numpy_lockstep, 1000),
        ("JAX vmap + scan", peers.jax_scan, 1000),
    ):
        speed("Q-learning, cliff", CLIFF, peer(function, runs), name, same_work=True, rounds=3)
    for algo in ("qlearning", "double_q", "n_step_sarsa", "sarsa_lambda", "dyna_q"):
        theirs = peer(scalar.run, algo, 1000)
        speed(f"`algo={algo}`", ours(f"{algo=} seeds=2000"), theirs, "scalar Numba", 0.9, True, 5)
    single = ours("seeds=1 episodes=500000")
    speed("One long run", single, peer(scalar.run, "qlearning", 1, 500_000), "scalar Numba", 1)
    for env, name, episodes in (("frozenlake", "FrozenLake-v1", 1000), ("taxi", "Taxi-v4", 200)):
        theirs = peer(peers.gymnasium_loop, 6, name, episodes, 0.99)
        line = f"{env=} {episodes=} seeds=4000"
        speed(f"`env={env}`", ours(line), theirs, "Gymnasium + NumPy", 1000, True, 3)
    for name, line in (("Acrobot-v1", "episodes=5 env.bins=5"), ("Blackjack-v1", "episodes=500")):
        stepped, bare = (
            ours(f"env=gym env.id={name} {line} seeds=16"),
            peer(peers.bare_steps, name, 20_000),
        )
        speed(f"Stepping {name}", stepped, bare, "bare `step` calls", 1 / 1.5, rounds=3)


def families_():
    for algo, (line, runs) in families.LINES.items():
        mine, theirs = ours(f"{algo=} {line} seeds={runs}"), peer(families.run, algo, runs)
        speed(f"`{f'algo={algo} {line}'.strip()}`", mine, theirs, "scalar Numba", 0.8, True, 4)


def studies():
    duration("Figure 2.6, 52,000 runs", command("experiment=bandit_parameters"), 5, rounds=3)
    for name in ("blackjack_control", "racetrack", "sweeping_mazes", "riverswim", "deep_sea"):
        duration(f"`experiment={name}`", command(f"experiment={name}"), 30, rounds=2)


def breadth():
    rng = random.Random()  # unseeded, so that nobody has tuned to it
    scaling.write_maze("maze.txt", 100)
    drawn = (
        f"algo={rng.choice(['sarsa', 'qlearning', 'expected_sarsa'])}"
        f" env={rng.choice(['cliff', 'windy'])} alpha={rng.uniform(0.05, 0.9):.2f}"
        f" episodes={rng.randint(100, 2000)} seeds={rng.randint(100, 5000)}"
    )
    steady = [
        "env.slip=0.1",
        "env=windy env.gusts=true",
        "epsilon_schedule=linear",
        "alpha_schedule=linear",
    ]
    for line in [*steady, "epsilon_schedule=visits", "alpha_schedule=visits", "policy=softmax"]:
        speed(f"`{line}`", ours(f"{line} seeds=6000"), CLIFF, "our cliff", 0.75, rounds=3)
    for line in (
        "env=maximization_bias seeds=20000",
        "algo=td0 env=random_walk seeds=20000",
        "algo=mc_prediction env=random_walk seeds=20000",
        "algo=sample_average env=bandit seeds=5000",
        "env=cartpole env.bins=30 seeds=40",
    ):
        speed(f"`{line}`", ours(line), CLIFF, "our cliff", 0.3, rounds=3)
    for line in (
        *(f"{line} seeds=2000" for line in ("steps=10000", "env=windy env.moves=8")),
        *(f"algo={algo} seeds=1000" for algo in ("maxmin_q", "speedy_q", "q_lambda")),
        "algo=monte_carlo env.max_steps=200 seeds=200",
        *(f"algo={algo} env=random_walk seeds=20000" for algo in ("n_step_td", "td_lambda")),
        "env=mountain_car seeds=96",
        "env=grid env.map=maze.txt steps=1000000 seeds=48",
        *(f"seeds={seeds}" for seeds in (1, 10, 100, 100_000)),
        drawn,
    ):
        speed(f"`{line}`", ours(line), CLIFF, "our cliff", rounds=3)
    for env in ("cliff", "frozenlake", "cartpole"):
        line = f"{env=} seeds={400 if env == 'cartpole' else 4000}"
        speed(
            f"Default evaluation, `env={env}`",
            ours(line),
            ours(f"{line} eval.episodes=0"),
            "none",
            1 / 1.2,
            rounds=3,
        )


def own():
    """Through the command line, with enough runs that starting up counts for little."""
    shutil.copy(HERE.parent / "examples/count_bonus.py", ".")
    shutil.copy(HERE / "own.py", ".")
    speed(
        "`algo=count_bonus.py`, cliff",
        typed("algo=count_bonus.py seeds=60000"),
        C_CLIFF,
        "C",
        0.5,
        rounds=2,
    )
    for group, name, rest in (
        ("algo", "qlearning", "seeds=100000"),
        ("algo", "double_q", "seeds=15000"),
        ("algo", "dyna_q", "seeds=8000"),
        ("env", "cartpole", "seeds=2000"),
    ):
        shipped = (
            HERE.parent / "src/tdsweep" / {"algo": "agents", "env": "tasks"}[group] / f"{name}.py"
        )
        shutil.copy(shipped, f"my_{name}.py")
        copy, same = typed(f"{group}=my_{name}.py {rest}"), typed(f"{group}={name} {rest}")
        speed(f"A user's copy of `{name}`", copy, same, "shipped", 0.9, True, 2)
    speed(
        "A user's cliff, by `outcomes`",
        typed("env=own.py:Cliff seeds=100000"),
        typed("seeds=100000"),
        "shipped",
        0.95,
        True,
        2,
    )
    fallback = typed("algo=own.py:WithDict seeds=600")
    speed(
        "An agent that runs as Python",
        fallback,
        peer(peers.bare_loop, 40),
        "a bare loop",
        0.7,
        True,
        2,
    )

    def edit_and_run():
        with Path("count_bonus.py").open("a") as file:
            file.write(f"        self.td_error += {random.random()}\n")
        return command("algo=count_bonus.py,qlearning algo.beta=0.1,1", folder=".")()

    duration("From an edit to the report", edit_and_run, 3, rounds=3)


def commands():
    with tempfile.TemporaryDirectory() as folder:
        stock = command("-m hydra/launcher=joblib copy=0,1,2,3", program=[HERE / "stock_hydra.py"])
        demo, theirs = interleaved(3, command(DEMO), stock)
        row(
            "The README's command (100 seeds, report)",
            f"{demo.seconds:.2f} s, {demo.megabytes:.0f} MB",
            f"stock Hydra + joblib (30 seeds): {theirs.seconds:.1f} s",
            f"{theirs.seconds / demo.seconds:.1f}×",
            verdict(demo.seconds <= 2.5, "2.5 s"),
        )
        duration("The same, nothing compiled", command(DEMO, cold=True), 4, rounds=3)
        script = f"import tdsweep; tdsweep.run(*{DEMO.split()}).table"
        duration("The same from Python", command("", program=["-c", script]), rounds=3)
        command(f"{DEMO} out=demo", folder=folder)()
        for name, line in (
            ("Resume it", f"{DEMO} out=demo"),
            ("`report` it", "report demo"),
            ("`reproduce` it", "reproduce demo"),
        ):
            duration(name, command(line, folder=folder), rounds=3)
    duration("`--help`", command("--help"), 0.7)
    duration("`list`", command("list"), 0.7)
    for line in ("alpha=-1", "algo=sarssa", "alpah=0.1", "env.slip=2"):
        duration(f"Refusing `{line}`", command(line, status=1), 0.7)
    algos = "sarsa,qlearning,expected_sarsa,double_q,maxmin_q,speedy_q,dyna_q,n_step_sarsa"
    every = f"algo={algos},sarsa_lambda,q_lambda,monte_carlo seeds=2 episodes=5 env.max_steps=20"
    cold, warm = interleaved(2, command(every, cold=True), command(every))
    each = (cold.seconds - warm.seconds) / 11
    row("Compiling, mean of 11 algorithms", f"{each:.2f} s", "", "", verdict(each <= 1.5, "1.5 s"))


def searches():
    fixed, ranges = next(iter(searching.PROBLEMS.values()))
    duration("A search of 4,000 runs", command(f"{fixed} {searching.intervals(ranges)}"), 4)
    tune = "tune algo=sarsa,qlearning,expected_sarsa,double_q,dyna_q env=cliff,windy,dyna_maze"
    duration("`tune`, five algorithms on three tasks", command(tune), 60, rounds=2)


def winners():
    for name, problem in searching.PROBLEMS.items():
        scores = [
            "{:.4g} ± {:.2g}".format(*searching.true_score(method, *problem, repeats))
            for method, repeats in ((searching.racing, 6), (searching.tpe, 6), (searching.grid, 2))
        ]
        row(name, scores[0], f"TPE: {scores[1]}; a grid of ten times the runs: {scores[2]}", "", "")


def verdicts():
    form = "{:.0%} found in {:.0f} runs".format
    for gap, looks in ((0.2, 110), (0.5, 18), (1, 5)):
        one, own = searching.adastop(gap, 110), searching.adastop(gap, looks)
        theirs = f"AdaStop, one design: {form(*one)}; sized for this gap: {form(*own)}"
        row(f"A gap of {gap} deviations", form(*searching.auto(gap)), theirs, "", "")


def extending():
    """Both sides end with the report, which is most of a small sweep."""
    line = "confirm=false formats=[] out=grown"
    command(f"seeds=20000 {line}", folder=".")()
    counts = itertools.count(20_200, 200)
    more, alone = interleaved(
        5,
        lambda: command(f"seeds={next(counts)} {line}", folder=".")(),
        command(f"seeds=200 {line}"),
    )
    ratio = more.seconds / alone.seconds
    compared = f"200 seeds alone: {alone.seconds:.2f} s"
    row("From 20,000 to 20,200 seeds", f"{more.seconds:.2f} s", compared, f"{ratio:.2f}×", "")


def tenfold():
    for feature, (size, *_) in scaling.FEATURES.items():
        scaling.timed(feature, 1)  # which compiles
        usual, large = (scaling.timed(feature, factor) for factor in (1, 10))
        row(
            f"{10 * size:,} {feature.strip('[]')}" + ", from Python" * feature.startswith("["),
            f"{large.seconds:.1f} s, {large.megabytes:.0f} MB",
            f"a tenth: {usual.seconds:.1f} s, {usual.megabytes:.0f} MB",
            f"{large.seconds / usual.seconds:.1f}×",
            verdict(large.seconds <= 10 * usual.seconds, "10×"),
        )


def large():
    tiny = ours(MANY_TINY, 2)
    planning, running = interleaved(3, command(f"{MANY_TINY} dry_run=true"), tiny)
    each = (planning.seconds + running.seconds) / 10
    row(
        "Overhead a setting at 10,000, writing included",
        f"{each:.2f} ms",
        "",
        "",
        verdict(each <= 1, "1 ms"),
    )
    duration(
        "10,000 settings of 30 seeds, with report",
        command(f"{MANY} seeds=30 out=many", folder="."),
        12,
        rounds=1,
    )
    duration("`report` on them", command("report many", folder="."), 15, rounds=1)
    page = Path("many/report.html")
    opening, answers = min(browsing.timed(page) for _ in range(3))
    figures = f"opens in {opening:.2f} s, answers in {max(answers):.2f} s at most"
    size = page.stat().st_size / 1e6
    is_met = opening <= 2 and max(answers) <= 0.2 and size < 20
    row("Their page", f"{figures}, {size:.0f} MB", "", "", verdict(is_met, "2 s, 0.2 s, 20 MB"))
    study, c = interleaved(1, command("experiment=cliff_alpha out=study", folder="."), C_CLIFF)
    import tdsweep

    theirs = tdsweep.load("study").table["total_steps"].sum() / c.rate / 2
    disk = sum(file.stat().st_size for file in Path("study").rglob("*")) / 1e6
    row(
        "`experiment=cliff_alpha`, start to figure",
        f"{study.seconds:.1f} s, {study.megabytes:.0f} MB, {disk:.0f} MB of disk",
        f"C on two cores: {theirs:.1f} s",
        f"{theirs / study.seconds:.2f}×",
        verdict(theirs / study.seconds >= 1.5, "1.5×"),
    )


PARTS = {
    part.__name__.rstrip("_"): part
    for part in (
        yardsticks,
        cores,
        peers_,
        families_,
        breadth,
        own,
        commands,
        studies,
        searches,
        winners,
        verdicts,
        extending,
        tenfold,
        large,
    )
}

if __name__ == "__main__":
    os.chdir(SCRATCH.name)
    row("Work", "tdsweep", "Compared with", "Ratio", "Target")
    row(*["---"] * 5)
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
