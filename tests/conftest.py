import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tdsweep.common.garbage import collecting_seldom
from tdsweep.config import composer
from tdsweep.runner import workers

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")
os.environ["COLUMNS"] = "1000"  # so that a sentence is one line


@pytest.fixture(autouse=True, scope="session")
def collecting_as_the_command_does():
    with collecting_seldom():
        yield


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def shipped_configs_composed_once():
    """Hydra takes 60 ms for each, and the tests ask for the same few thousands of times."""
    compose = composer.compose
    once = cache(lambda *overrides: compose({}, overrides))

    def composing(locating, overrides):
        if locating or Path("conf").exists() or "hydra" in str(overrides):
            return compose(locating, overrides)
        (config := once(*overrides)).hydra.runtime.cwd = str(Path.cwd())
        return config

    composer.compose = composing


@pytest.fixture
def trained(monkeypatch):
    """Collects each run that is trained, as (identity, fresh, index)."""
    runs, compute = [], workers.compute

    def counting(batch, watch):
        results = compute(batch, watch)
        for one, result in zip(batch.chunks, results, strict=True):
            done = getattr(result, "runs", ())
            runs.extend((one.job.identity, one.job.fresh, index) for index in done)
        return results

    monkeypatch.setattr(workers, "compute", counting)
    return runs
