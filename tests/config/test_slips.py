"""The slips of someone who writes a first class."""

import pytest
from driving import assert_identical, job, plan, train, write

import tdsweep

STAIRS = """

    class Stairs(Task):
        states, actions = 4, 3

        def outcomes(self, state, action):
            if action <= state:
                yield 1.0, min(state + 1, 3), action, state == 3
"""
QUICK = "env=mine.py seeds=7 episodes=20 formats=[]"


def test_setup_and_start_see_the_first_alpha_and_epsilon():
    write(
        "mine.py",
        """
        class Mine(Agent):
            def setup(self):
                self.rate = self.alpha

            def start(self):
                self.q[0, 0] = self.epsilon

            def learn(self, step):
                self.q[0, 1] = self.rate
    """,
    )
    q = train("algo=mine.py alpha=0.3 epsilon=0.2 steps=1 seeds=1")["q"]
    assert q[0, 0, :2].tolist() == [0.2, 0.3]


def test_a_rule_cannot_average_over_actions_that_a_state_lacks():
    rule = """
    class Mine(Agent):
        def target(self, q_next, pi_next, a_next):
            return {}.mean()
    """
    write("mine.py", rule.format("q_next") + STAIRS)
    with pytest.raises(tdsweep.UserError, match=r"an action that a state lacks.*self.available"):
        job(f"algo=mine.py {QUICK}")
    write("mine.py", rule.format("q_next[self.available(q_next)]") + STAIRS)
    q = train("algo=mine.py env=mine.py alpha=1 epsilon=1")["q"]
    assert q[:, 0, 0].tolist() == [0.5 + 1 + 1] * 5


def test_an_action_that_the_state_lacks_is_an_error():
    agent = """
    class Mine(Agent):
        def act(self, state):
            return 2

        def learn(self, step):
            self.q[step.state, step.action] = step.reward
    """
    write("mine.py", agent + STAIRS)
    with pytest.raises(tdsweep.UserError, match="act gave an action that the state lacks"):
        job(f"algo=mine.py {QUICK}")


def test_a_softmax_that_overflows_late_is_an_error(capsys):
    write(
        "mine.py",
        """
        class Mine(Policy):
            def probabilities(self, q):
                weights = np.exp(q * 100)
                return weights / weights.sum()
    """,
    )
    with pytest.raises(tdsweep.UserError, match="failed"):
        tdsweep.run("policy=mine.py", "seeds=7", "formats=[]", "env.step_reward=-2")
    assert "chances that sum to 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("base", "method", "note"),
    [
        ("DynaQ", "end_episode", "has a method end_episode, which nothing calls"),
        ("DynaQ", "setup", "does not call super().setup()"),
        ("Agent", "learn", "never writes self.q"),
    ],
)
def test_what_is_seldom_meant_is_pointed_out(base, method, note):
    text = f"from tdsweep.agents.dyna_q import DynaQ\nclass Mine({base}):\n  def {method}(self): 0"
    write("mine.py", f"\n{text}")
    (said,) = plan("algo=mine.py").notes
    assert note in said


def test_a_wrong_attribute_of_a_step_lists_the_right_ones():
    write("mine.py", "\nclass Mine(Agent):\n  def learn(self, step): self.q[0, 0] = step.done")
    with pytest.raises(tdsweep.UserError, match=r"there is no done\. Use state, action, reward"):
        job("algo=mine.py")


def test_clipping_a_number_compiles():
    task = """
    class Mine(Task):
        states, actions, place = 3, 2, 0

        def step(self, action):
            self.place = {}
            return self.place, action, self.rng.random() < 0.2
    """
    write("mine.py", task.format("np.clip(self.place + 2 * action - 1, 0, 2)"))
    assert not job(QUICK).modes
    clipped = train(QUICK)
    write("mine.py", task.format("min(max(self.place + 2 * action - 1, 0), 2)"))
    assert_identical(clipped, train(QUICK))


def test_a_long_list_with_a_file_is_no_path():
    write("mine.py", "\ndef target(q, pi, a):\n    return max(q)")
    assert len(plan(f"algo={'sarsa,' * 60}mine.py").jobs) == 2


def test_what_numba_lacks_is_named_and_a_formatted_print_runs_as_python(capsys):
    agent = "\nclass Mine(Agent):\n    def learn(self, step):\n        {}"
    for line, cure in {
        "self.q[0, 0] = np.dot(self.q[0] > 0, self.q[1] > 0)": "Numba has no dot(array(bool",
        "print(f'{step.reward}')": "Give print the values themselves",
    }.items():
        write("mine.py", agent.format(line))
        assert job("algo=mine.py").modes and cure in capsys.readouterr().err
