"""Whatever Python can run, runs, and means what Python means."""

import signal
import subprocess

import numpy as np
import pytest
from driving import COMMAND, assert_identical, job, train, write

import tdsweep
from tdsweep.numerics import compiling
from tdsweep.runner.batch_keys import Mode

SHORT = "episodes=6 env.max_steps=25 seeds=7 gamma=0.9 alpha=0.3 record=full"
QUICK = ["episodes=30", "seeds=7", "formats=[]"]


def as_python(line):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiling, "IS_OFF", True)
        return train(line)


def assert_like_python(line, modes=()):
    assert dict(job(line).modes) == dict(modes)
    compiled = train(line)
    for name, array in as_python(line).items():
        if array.dtype.kind == "U":
            continue
        np.testing.assert_allclose(compiled[name], array, rtol=1e-6, atol=1e-9, err_msg=name)
    return compiled


def test_natural_code_compiles():
    write(
        "mine.py",
        """
        from tdsweep.agents.sarsa_lambda import SarsaLambda
        WEIGHTS = [0.5, 0.25]

        class Window:
            def __init__(self):
                self.mean = 0

            def add(self, x):
                self.mean += 0.1 * (x - self.mean)

        class Mine(SarsaLambda):
            mix: list[float] = [0.1, 0.2]
            logs = "total", "rare", "late"
            tally = np.zeros(2)

            def setup(self):
                super().setup()
                self.total, self.rare, self.flag, self.window = 0, 0, False, Window()
                self.e, self.w = np.zeros(self.q.shape), np.zeros(self.actions)

            def start(self):
                self.late, self.scratch = 0, np.ones(3)

            def learn(self, step):
                super().learn(step)
                s, a, row = step.state, step.action, self.q[step.next_state]
                pi, old = self.probabilities(row), self.w
                self.w = self.w + row  # the old array lives on
                self.e *= 0.5
                self.e[s, a] += 1
                self.total += 0.5
                self.flag += 1
                self.tally[0] += 1
                self.window.add(step.reward)
                if self.total > 60 and step.truncated:
                    self.rare += 0.25
                self.late = np.dot(pi, row) + (pi * row).sum() + pi @ self.q[s] + sum(self.w - old)
                self.late += row.max() + np.argmax(row) + pi.max() + 2 ** -self.flag + self.tally[0]
                self.late += WEIGHTS[a % 2] + self.mix[-1] + self.window.mean + self.scratch.sum()
                self.late += self.rng.choice(self.actions, p=pi) + self.argmax(row) + math.sqrt(a)
                self.q += 0.01 * self.e
    """,
    )
    arrays = assert_like_python(f"algo=mine.py algo.mix=[1,2.5] {SHORT}")
    assert arrays["mean_total"].tolist() == ((arrays["steps"] + 1) / 4).tolist()
    assert arrays["final_rare"].min() > 0


def test_numpy_on_rows_falls_back_to_arrays_and_stays_compiled(capsys):
    write(
        "mine.py",
        """
        class Mine(Agent):
            def target(self, q_next, pi_next, a_next):
                return np.sort(q_next)[-2:].mean() + pi_next[q_next > 0].sum()

        class Rank(Policy):
            def probabilities(self, q):
                weights = np.ones(len(q))
                weights[np.argsort(q, kind="mergesort")[-1]] += 1 / self.epsilon
                return weights / weights.sum()
    """,
    )
    modes = dict.fromkeys(("algo", "policy"), Mode.WITH_ARRAYS)
    assert_like_python(f"algo=mine.py policy=mine.py {SHORT}", modes)
    assert "Python" not in capsys.readouterr().err


WITH_A_DICT = """
    class Mine(Agent):
        def setup(self):
            self.seen = {}

        def learn(self, step):
            s, a = step.state, step.action
            self.seen[s] = heapq.nlargest(1, (x for x in self.q[step.next_state]))[0]
            self.q[s, a] += self.alpha * self.error(step, self.seen[s], self.q[s, a])
"""


def test_what_cannot_compile_runs_as_python_after_one_line(capsys):
    write("mine.py", WITH_A_DICT)
    line = f"{SHORT} alpha_schedule=visits epsilon_schedule=linear"
    assert_identical(train(f"algo=mine.py {line}", n_jobs=2), train(line))
    (said,) = capsys.readouterr().err.splitlines()
    assert said.startswith("mine.py, line 8 (`self.seen[s] = heapq") and "plain Python" in said


@pytest.mark.parametrize("call", ["half(3)", "even(2 * step.action)"])
def test_recursion_that_cannot_be_linked_runs_as_python(call, capsys):
    write(
        "mine.py",
        f"""
        def half(n):
            return 0.5 if n < 1 else half(n - 1)

        def even(n):
            return 0.5 if n == 0 else odd(n - 1)

        def odd(n):
            return 0.1 if n == 0 else even(n - 1)

        class Mine(Agent):
            def learn(self, step):
                s, a, future = step.state, step.action, max(self.q[step.next_state])
                self.q[s, a] += {call} * self.error(step, future, self.q[s, a])
        """,
    )
    assert_identical(train(f"algo=mine.py {SHORT}"), train(SHORT.replace("0.3", "0.5")))
    assert "runs as plain Python" in capsys.readouterr().err


def test_global_generators_and_variables_start_anew_in_each_run():
    write(
        "mine.py",
        """
        CALLS = []

        class Mine(Agent):
            logs = ("calls",)

            def start(self):
                self.own = np.random.default_rng()

            def act(self, state):
                CALLS.append(state)
                self.calls = len(CALLS)
                return np.random.randint(2) if self.own.random() < 0.5 else random.randrange(2)

            def learn(self, step):
                self.q[step.state, step.action] += step.reward

        class Coin(Task):
            states, actions = 1, 2

            def step(self, action):
                return 0, np.random.rand() + action, random.random() < 0.5
    """,
    )
    line = "algo=mine.py env=mine.py episodes=5 seeds=20"
    np.random.seed(1)  # noqa: NPY002
    arrays = train(line)
    assert np.random.rand() == np.random.RandomState(1).rand()  # noqa: NPY002
    assert len(set(arrays["mean_return"])) == 20
    assert arrays["mean_calls"].tolist() == ((arrays["steps"] + 1) / 2).tolist()
    assert_identical(train(line, n_jobs=2), arrays)
    watched = train(f"{line} eval.every=2")
    assert_identical(
        {name: watched[name] for name in ("q", "games")}, {n: arrays[n] for n in ("q", "games")}
    )


LATE = """
    class Mine(Agent):
        def setup(self):
            self.t, self.n = 0, np.zeros(self.q.shape)

        def learn(self, step):
            self.t += 1
            late = int(self.t > 300)
            if not late:
                unset = 1.0
            self.q[step.state, step.action] -= 0.1 + 0 * helper(self, late) + 0 * ({})

    def helper(agent, late):
        return {}
"""


@pytest.mark.parametrize(
    ("inner", "outer", "error", "line"),
    [
        ("0", "self.n[48 * late, 0]", "IndexError", 11),
        ("agent.n[0][-5 * late]", "0", "IndexError", 14),
        ("0", "1 / (self.n[0, 0] + 1 - late)", "ZeroDivisionError", 11),
        ("math.log(1 - late)", "0", "ValueError: math domain", 14),
        ("0", "unset", "UnboundLocalError", 11),
        ("0", "self.probabilities(self.n[0, late:])[0]", "ValueError: a row needs", 11),
    ],
)
def test_a_mistake_late_in_compiled_code_names_its_line(inner, outer, error, line, capsys):
    write("mine.py", LATE.format(outer, inner))
    with pytest.raises(tdsweep.UserError, match="1 setting failed"):
        tdsweep.run("algo=mine.py", *QUICK)
    (said,) = (text for text in capsys.readouterr().err.splitlines() if "mine.py, line" in text)
    assert said.startswith(f"mine.py, line {line} (`") and error in said


def test_a_rule_that_reads_past_its_row_is_an_error(capsys):
    write("mine.py", "\ndef target(q, pi, a):\n    return q[a + (min(q) < -60) * 4]")
    with pytest.raises(tdsweep.UserError):
        tdsweep.run("algo=mine.py", *QUICK)
    assert "line 3 (`return q[a + (min(q) < -60) * 4]`): IndexError" in capsys.readouterr().err


def test_a_call_that_the_loop_discards_raises_nothing():
    """It would divide by zero on the values of the start, to which no step leads."""
    write(
        "mine.py",
        """
        def target(q, pi, a):
            return max(q) + 0 / (q[0] != 0 or max(q) == 0) * 0

        class Once(Task):
            states, actions = 2, 2

            def outcomes(self, state, action):
                yield 1.0, 1, 7.0 * action * (state == 0), state == 1
    """,
    )
    line = "env=mine.py seeds=9 episodes=20"
    assert_identical(train(f"algo=mine.py {line}"), train(line))


TASK = """
    class Mine(Task):
        states, actions = 2, 2

        def reset(self):
            self.t = 0
            return {}

        def step(self, action):
            self.t += 1
            return {}
"""


@pytest.mark.parametrize(
    ("start", "result", "message"),
    [
        ("2", "0, 0, True", "reset gave a state that is no whole number from 0"),
        ("None", "0, 0, True", "reset gave a state"),
        ("0", "0.5, 0, True", "step gave a state"),
        ("0", "-1, 0, False", "step gave a state"),
        ("0", "0, math.inf, True", "step gave a reward that is not finite"),
        ("0", "0, 1.0, True, False, {}", "step must return state, reward, terminated"),
        ("0", "self.tt, 0, True", r"line 11 \(`return self.tt, 0, True`\): AttributeError"),
        ("0", "self.t // 500 * 2, 0, False", "failed"),
        ("0", "self.t // 500 / 2, 0, self.t > 600", "failed"),
    ],
)
def test_a_task_that_breaks_its_contract_is_told_in_which_method(start, result, message, capsys):
    write("mine.py", TASK.format(start, result))
    with pytest.raises(tdsweep.UserError, match=message):
        tdsweep.run("env=mine.py", *QUICK)
    assert message != "failed" or "step gave a state" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("yield 0.6, 0, 1, True", r"outcomes\(0, 0\) yields chances that sum to 0.6"),
        ("yield 1, state + 1, 1, True", r"outcomes\(1, 0\) yields the state 2"),
        ("yield 1, 0, 1", "must yield chance, next state, reward, terminated"),
        ("yield 1, self.rng.integers(2), 1, True", "must draw nothing"),
    ],
)
def test_wrong_outcomes_are_refused(body, message):
    write(
        "mine.py",
        f"""
        class Mine(Task):
            states, actions = 2, 2

            def outcomes(self, state, action):
                {body}
    """,
    )
    with pytest.raises(tdsweep.UserError, match=message):
        job("env=mine.py")


def test_ctrl_c_stops_an_endless_loop():
    write(
        "mine.py",
        """
        class Mine(Agent):
            def learn(self, step):
                self.q[step.state, step.action] -= 1
                if self.q.sum() < -300:
                    print("stuck")
                    while self.alpha > 0:
                        self.q[0, 0] += 1
    """,
    )
    command = [COMMAND[0], "-u", *COMMAND[1:], "algo=mine.py", *QUICK]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert "stuck" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130


WITH_VIEWS = """
    class Mine(Agent):
        compiles = {compiles}

        def setup(self):
            self.flat = self.q.reshape(-1)
            self.both = np.zeros((2, *self.q.shape))
            self.second, self.seen = self.both[1], self.both[1].T if {turned} else self.both[1]

        def learn(self, step):
            s, a, going_on = step.state, step.action, 1 - float(step.terminated)
            future = going_on * self.gamma * max(self.q[step.next_state])
            self.second[s, a] += self.alpha * (step.reward + future - self.both[1, s, a])
            self.flat[s * self.actions + a] = self.seen[{index}]
"""


@pytest.mark.parametrize(("compiles", "turned"), [(True, False), (False, False), (True, True)])
def test_a_view_stays_one_in_every_run(compiles, turned, capsys):
    index = "a, s" if turned else "s, a"
    write("mine.py", WITH_VIEWS.format(compiles=compiles, turned=turned, index=index))
    assert_identical(train(f"algo=mine.py {SHORT}"), train(SHORT))
    said = capsys.readouterr().err
    assert "'seen' is a view with gaps" in said if turned else not said


@pytest.mark.parametrize("compiles", [True, False])
def test_a_tasks_view_stays_one_in_training_and_in_games(compiles):
    write(
        "mine.py",
        f"""
        class Mine(Task):
            compiles = {compiles}

            def setup(self):
                self.states = self.actions = 2
                self.board = np.zeros((2, 3))
                self.cells = self.board.ravel()

            def reset(self):
                self.board[1, 2] = 0
                return 0

            def step(self, action):
                self.cells[5] += 1
                return 1, 1.0, self.board[1, 2] == 3
        """,
    )
    arrays = train("env=mine.py env.max_steps=9 seeds=7 episodes=4 eval.every=2")
    for metric in ("mean_return", "greedy_return", "mean_greedy_return"):
        assert (arrays[metric] == 3).all()


@pytest.mark.parametrize(
    "setup",
    [
        "self.best = lambda s: self.q[s].max()",
        "row = self.q.ravel(); self.best = lambda s: row[4 * s : 4 * s + 4].max()",
        "self.best = lambda s, q=self.q: q[s].max()",
        "self.all = (lambda s: self.q[s].max(),); self.best = lambda s: self.all[0](s)",
        "q = defaultdict(lambda: self.q); self.best = lambda s: q[0][s].max()",
        "self.take = self.q.take; self.best = lambda s: self.take(s, axis=0).max()",
    ],
)
def test_a_function_that_setup_makes_works_on_its_own_run(setup):
    write(
        "mine.py",
        f"""
        from collections import defaultdict

        class Mine(Agent):
            compiles = False

            def setup(self):
                {setup}

            def learn(self, step):
                s, a, future = step.state, step.action, self.best(step.next_state)
                self.q[s, a] += self.alpha * self.error(step, future, self.q[s, a])
        """,
    )
    assert_identical(train(f"algo=mine.py {SHORT}"), train(SHORT))


@pytest.mark.parametrize(
    "setup",
    ["own = np.random.default_rng(); self.draw = lambda: own.random()"]
    + [f"self.draw = {own}.random" for own in ("np.random.default_rng(1)", "random.Random(1)")],
)
def test_a_generator_within_a_function_is_seeded_for_each_run(setup):
    write(
        "mine.py",
        f"""
        class Mine(Agent):
            compiles, logs = False, ("drawn",)

            def setup(self):
                {setup}

            def learn(self, step):
                self.drawn = self.q[0, 0] = self.draw()
        """,
    )
    few, more = (train(f"algo=mine.py steps=1 seeds={n}")["mean_drawn"] for n in (3, 20))
    assert len(set(more)) == 20 and (few == more[:3]).all()


COUNTING = """
    import collections, functools, itertools
    TABLE, TICKS = np.zeros((48, 4)), itertools.count()

    class Helper:
        seen = collections.Counter()

    def by_default(pair, seen=collections.Counter()):
        seen[pair] += 1
        return seen[pair]

    @functools.cache
    def zeros():
        return np.zeros((48, 4))

    @functools.cache
    def shape():
        return 48, 4

    class Mine(Agent):
        def setup(self):
            self.n = {own}
            self.wide = np.broadcast_to(self.n, (2, 48, 4))

        def learn(self, step):
            s, a = step.state, step.action
            self.n[s, a] += 1
            {count}
            delta = self.error(step, max(self.q[step.next_state]), self.q[s, a])
            self.q[s, a] += 0.5 * (1 / n + delta)
"""


@pytest.mark.parametrize(
    ("own", "count"),
    [
        ("zeros()", "n = self.n[s, a]"),
        ("TABLE", "n = TABLE[s, a]"),
        ("np.zeros(shape())", "n = self.n[s, a % shape()[1]]"),
        ("np.zeros((48, 4))", "n = self.wide[1, s, a]"),
        ("np.zeros((48, 4))", "n = by_default((s, a))"),
        ("np.zeros((48, 4))", "Helper.seen[s, a] += 1; n = Helper.seen[s, a]"),
        ("np.zeros((48, 4))", "zeros()[s, a] += 1; n = zeros()[s, a]"),
    ],
)
def test_what_is_kept_outside_the_agent_starts_anew(own, count):
    plain = COUNTING.format(own="np.zeros((48, 4))", count="n = self.n[s, a]")
    write("plain.py", plain.replace("self.wide =", "_ =") + "    Mine.compiles = False\n")
    write("mine.py", COUNTING.format(own=own, count=count))
    assert_identical(train(f"algo=mine.py {SHORT}"), train(f"algo=plain.py {SHORT}"))


@pytest.mark.parametrize(
    ("count", "refusal"),
    [("n = 1 + next(TICKS)", "played twice"), ("n = ~step.terminated", "Write not")],
)
def test_what_cannot_be_made_right_is_refused(count, refusal):
    write("mine.py", COUNTING.format(own="TABLE", count=count))
    with pytest.raises(tdsweep.UserError, match=refusal):
        job("algo=mine.py")


@pytest.mark.parametrize("own", ["zeros()", "TABLE; zeros()[:] = 5"])
def test_a_cached_array_is_not_handed_to_both_setup_and_a_run(own):
    write("mine.py", COUNTING.format(own=own, count="n = 1 + zeros()[s, a]"))
    for _ in range(2):
        with pytest.raises(tdsweep.UserError, match=r"zeros\(\) is cached"):
            job("algo=mine.py")


def test_a_sum_of_comparisons_is_left_to_python(capsys):
    write(
        "mine.py",
        COUNTING.format(own="zeros()", count="n = (self.n[s, a] > 0) + (s >= 0)").replace(
            "self.wide =", "_ ="
        ),
    )
    assert job("algo=mine.py").modes and "Put int() round" in capsys.readouterr().err


def test_q_is_no_view_of_another_attribute():
    write("mine.py", COUNTING.format(own="TABLE; self.q = TABLE[:]", count="n = 1"))
    with pytest.raises(tdsweep.UserError, match="must not be a view"):
        job("algo=mine.py")
