"""From overrides to settings."""

from dataclasses import replace
from pathlib import Path

import hydra
import pytest
from driving import configs, plan
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from tdsweep.common.keys import flatten
from tdsweep.config import composer
from tdsweep.config.arguments import read_command
from tdsweep.config.expansion import expand
from tdsweep.config.hydra_app import for_hydra
from tdsweep.config.hydra_setup import CONF, VERSION_BASE
from tdsweep.config.request import read_request
from tdsweep.config.values import render


def column(line, *keys):
    rows = [tuple(flatten(config).get(key) for key in keys) for config in configs(line)]
    return rows if len(keys) > 1 else [row[0] for row in rows]


def identities(line):
    return [job.identity for job in plan(line).jobs]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())


@pytest.mark.parametrize(
    "line",
    [
        "algo=sarsa,qlearning alpha=0.1,0.5",
        "env=windy,cartpole env.max_steps=10,20 seeds=3",
        "alpha=0.1,0.2 epsilon=${alpha} alpha_schedule=linear alpha_schedule.min=${..epsilon}",
        "env=windy env.wind=[1,1,1,1,1,0,0,0,0,0],[] env.suggested.gamma=0.5,0.9 record=full",
        "env=taxi +env.kwargs.is_rainy=true,false eval.episodes=${episodes} episodes=3,4",
    ],
)
def test_every_config_equals_stock_hydras(line):
    request = read_request(read_command(line.split()))
    points = list(expand(request.grids, request.composer))
    assert len(points) > 1
    with hydra.initialize_config_dir(str(CONF), **VERSION_BASE):
        for point in points:
            typed = [
                for_hydra(replace(point.grid.axes[k], values=[v]), request.composer)
                for k, v in point.values.items()
            ]
            stock = hydra.compose("config", typed, return_hydra_config=True)
            raw = composer.named(stock, stock.hydra.runtime.choices, request.composer.classes)
            assert point.raw == OmegaConf.to_container(OmegaConf.create(raw), resolve=True)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("range(0.1,0.4,0.1)", [0.1, 0.2, 0.3]),
        ("range(0.9,0.6,-0.15)", [0.9, 0.75]),
        ("linspace(0.1,1,10)", [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]),
        ("geomspace(0.001,1,4)", [0.001, 0.01, 0.1, 1]),
        ("sort(range(0.1,0.4,0.1),reverse=true)", [0.3, 0.2, 0.1]),
        ("sort(0.3,0.1)", [0.1, 0.3]),
        ("0.5,0.50,5e-1,0.2", [0.5, 0.2]),
    ],
)
def test_values(text, values):
    assert column(f"alpha={text}", "alpha") == values


def test_globs():
    assert column("algo=glob(*sarsa,exclude=[n_*,diff*,true*])", "algo") == [
        "expected_sarsa",
        "sarsa",
    ]


def test_a_key_applies_to_the_options_that_have_it():
    line = "epsilon_schedule=constant,exponential epsilon_schedule.decay=0.9,0.99"
    assert column(line, "epsilon_schedule.decay") == [None, 0.9, 0.99]
    assert column("algo=sarsa,qlearning algo.choose_first=true,false", "algo.choose_first") == [
        None,
        True,
        False,
    ]


def test_zipped_keys_move_together():
    line = "alpha=0.1,0.2 epsilon=0.3,0.4 gamma=0.9,1 zip=[alpha,epsilon]"
    assert column(line, "alpha", "epsilon") == [(0.1, 0.3), (0.1, 0.3), (0.2, 0.4), (0.2, 0.4)]


def test_a_task_suggests_gamma_and_the_user_overrules_it():
    assert column("env=cliff,dyna_maze", "gamma", "episodes") == [(1, 500), (0.95, 50)]
    assert column("env=cliff,dyna_maze gamma=0.5 steps=9", "gamma", "episodes") == [(0.5, None)] * 2


@pytest.mark.parametrize(
    "typed",
    [
        "-m algo=sarsa,qlearning alpha=0.1,0.5 episodes=1000",
        "algo=SARSA,Q-Learning --multirun alpha=0.1, 0.5 episodes=1e3",
        "algo=[sarsa, q_learning] alpha = [0.1,0.5] episodes=1_000 -m",
        "+algo=sarsa ,qlearning ++alpha=.1,.5, episodes=1000.0 n_jobs=1 metric=final_return out=x",
    ],
)
def test_input_as_people_type_it(typed):
    assert identities(typed) == identities("algo=sarsa,qlearning alpha=0.1,0.5 episodes=1000")


def test_identity_follows_the_maps_content_and_not_its_name():
    write("a.txt", "S.G"), write("b.txt", "s . g\n")
    before = identities("env=grid env.map=a.txt")
    assert identities("env=grid env.map=b.txt") == before
    write("a.txt", "S..G")
    assert identities("env=grid env.map=a.txt") != before


@pytest.mark.parametrize("sign", ["", "+"])
def test_an_override_replaces_that_axis_of_an_experiment(sign):
    assert column(f"{sign}experiment=cliff_paths", "algo") == [
        "sarsa",
        "qlearning",
        "expected_sarsa",
    ]
    line = f"{sign}experiment=cliff_decay algo=sarsa alpha=0.1,0.2 epsilon_schedule=constant"
    assert column(line, "algo", "alpha") == [("sarsa", 0.1), ("sarsa", 0.2)]


def test_several_experiments_keep_their_grids():
    rows = column("experiment=cliff_mild,windy_steps", "grid", "algo", "env.cliff_reward")
    assert rows[2:] == [("cliff_mild", "expected_sarsa", -20), ("windy_steps", "sarsa", -100)]
    assert set(column("experiment=cliff_alpha grid=interim", "grid", "episodes")) == {
        ("interim", 100)
    }


def test_a_users_files_as_windows_saves_them_and_in_hydras_own_style():
    write("conf/algo/broken.yaml", "rule: [")
    write(
        "conf/env/room.yaml", "\ufeffdefaults: [grid, _self_]\r\nmap: |\r\n  S #\r\n  . G\r\n\r\n"
    )
    write("experiments/broken.yaml", "grid: [")
    write(
        "experiments/mine.yaml",
        "\ufeff# @package _global_\r\ndefaults:\r\n  - override /env: room\r\n"
        "env:\r\n  slip: 1e-1\r\n"
        "hydra:\r\n  sweeper:\r\n    params:\r\n      alpha: range(0.1,0.3,0.1)\r\n\r\n",
    )
    expected = [("room", ["S#", ".G"], 0.1, alpha) for alpha in (0.1, 0.2)]
    assert column("experiment=mine", "env", "env.map", "env.slip", "alpha") == expected


def test_naming_an_option_chooses_it():
    write("experiments/nested.yaml", "algo: {name: sarsa}\nenv: {name: windy, slip: 0.1}")
    expected = identities("algo=sarsa env=windy env.slip=0.1")
    assert identities("experiment=nested") == expected
    assert identities("algo.name=sarsa env={name:windy,slip:0.1}") == expected


def test_named_grids_have_their_own_budgets_and_may_sweep_kwargs():
    write(
        "experiments/mine.yaml",
        "env: frozenlake\nsteps: 99\ngrids:\n  base:\n"
        "  short: {episodes: 7, env.kwargs: {is_slippery: [true, false]}}",
    )
    short = [(None, 7, {"is_slippery": slippery}) for slippery in (True, False)]
    assert column("experiment=mine", "steps", "episodes", "env.kwargs") == [(99, None, {}), *short]


def test_a_users_file_comes_before_ours():
    write("conf/algo/n_step_sarsa.yaml", "rule: n_step_sarsa\nn: 7")
    assert column("algo=n_step_sarsa", "algo.n") == [7]


def test_each_setting_remembers_the_overrides_that_make_it_alone():
    write("my mäp.txt", "S.G")
    for line in (
        ["experiment=cartpole", "seeds=2"],
        ["env=grid", "env.map=my mäp.txt", "alpha=1e-5,1"],
    ):
        for job in plan(line).jobs:
            assert identities(job.overrides) == [job.identity]


@given(st.text(st.characters(codec="utf-8", exclude_characters="$"), max_size=12))
def test_hydra_reads_back_any_rendered_text(text):
    value = OverridesParser.create().parse_override(f"key={render([text])}").value()
    assert value == [text]
