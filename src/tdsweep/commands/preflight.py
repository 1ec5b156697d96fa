"""What is checked and told before a sweep runs."""

import shlex
from collections import defaultdict
from collections.abc import Sequence

from tdsweep.common.errors import UserError, suggest
from tdsweep.common.keys import key_of
from tdsweep.common.phrases import count
from tdsweep.config.planning import Plan
from tdsweep.config.request import Request
from tdsweep.config.setting import Job
from tdsweep.metrics.metric import CURVES, HOW_TO_GET, METRICS, split_metric
from tdsweep.runner import limits
from tdsweep.runner.scoring import RESERVED
from tdsweep.runner.workloads import examples, workload

_LISTED = 40


def check_declared_figures(request: Request, jobs: Sequence[Job]) -> None:
    for experiment in (experiment for experiment in request.experiments if experiment.figures):
        from tdsweep.report.figures import check_figures

        check_figures(
            experiment.figures,
            f"{experiment.file}: ",
            {
                "metric": list(_known(jobs)),
                "curve": [*CURVES, *(n for job in examples(jobs) for n in workload(job).logs)],
            },
        )


def _known(jobs: Sequence[Job]) -> dict[str, bool]:
    """The names of metrics, each with whether it has a direction."""
    own = {n: bool(b) for job in examples(jobs) for n, (b, _) in workload(job).log_metrics.items()}
    for name in (scorer.name for scorer in jobs[0].scorers):
        if name in (*METRICS, *CURVES, *RESERVED, *own):
            raise UserError(f"metric: {name} is the name of a result. Give your function another.")
        own[name] = True
    return dict.fromkeys(METRICS, True) | own


def checked_metrics(plan: Plan, jobs: Sequence[Job]) -> dict[str, str | None]:
    """Each question's metric. One that can judge none of its settings is refused."""
    metrics: dict[str, str | None] = {}
    users = defaultdict(list)
    for job in jobs:
        if job.question not in metrics or job.setting.algo.cls.explores_starts:
            metrics[job.question] = plan.metrics[job.question] or workload(job).suggested_metric
    for job in jobs:
        users[str(metrics[job.question])].append(job)
    for text, own in users.items():
        name, better = split_metric(text)
        if name not in (known := _known(own)):
            raise UserError(f"metric={text}: no such option. {suggest(name, known)}")
        if not (better or known[name]):
            raise UserError(
                f"metric={name}: say which way is better, as in metric=min:{name} or"
                f' metric=max:{name}. A class can say it: logs = {{"NAME": "lower"}}.'
            )
        if name in METRICS and not any(
            workload(job).is_judged_by(name, better) for job in examples(own)
        ):
            work = workload(own[0])
            fix = HOW_TO_GET.get(METRICS[name].needs) or suggest(
                name, filter(work.is_judged_by, work.metrics)
            )
            if work.predicts and METRICS[name].needs == "from_start":
                fix = "Prediction is scored by its error. Use rms_error."
            elif name in work.metrics and not work.predicts:
                fix = "Here an episode can end well or badly, however long. Use mean_return."
            raise UserError(f"metric={name}: it can judge no setting of this sweep. {fix}")
    return metrics


def left_out(request: Request) -> list[str]:
    by_reason: dict[str, list[str]] = defaultdict(list)
    for text in request.left_out:
        pair, found, reason = text.partition(" cannot run on ")
        by_reason[reason or text] += [pair.removeprefix("algo=")] * bool(found)
    return [
        f"Left out: algo={','.join(algos)} on {reason}" if algos else f"Left out: {reason}"
        for reason, algos in by_reason.items()
    ]


def task_notes(jobs: Sequence[Job]) -> list[str]:
    tasks = {job.setting.env: job for job in examples(jobs)}
    notes = (
        f"env={env.name}: {note}" for env, job in tasks.items() for note in workload(job).task.notes
    )
    return list(dict.fromkeys(notes))


def print_estimate(plan: Plan, estimate: limits.Demand) -> None:
    for space in plan.spaces[:_LISTED]:
        ranges = (
            f"{key} {s.low:g} to {s.high:g}{' by ratio' * s.log}" for key, s in space.spans.items()
        )
        fixed = (word for word in space.jobs[0].overrides if key_of(word) not in space.spans)
        runs = plan.execution.search.runs
        name = shlex.join(fixed) or "(the defaults)"
        print(f"{name}: {runs:,} runs to search {', '.join(ranges)}")
    for job in plan.unsearched[:_LISTED]:
        print(shlex.join(job.overrides) or "(the defaults)")
    if len(plan.jobs) > _LISTED:
        print(f"... and {len(plan.jobs) - _LISTED:,} more")
    print(
        f"{count(len(plan.jobs), 'setting')}, {count(estimate.runs, 'run')}:"
        f" about {limits.size(estimate.memory)} of memory and {limits.size(estimate.disk)} of disk."
        " Nothing was run."
    )
