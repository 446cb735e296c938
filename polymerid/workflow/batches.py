"""Short jobs that share a process, since importing the libraries takes as long as their work.

A batch is a rule whose outputs are the files that are missing as the run starts. Snakemake prefers
it to the usual rule for those files, since it has no wildcards. Every other file is left to the
usual rule, so a change still reruns only the files that it affects.

On the next run, the usual rule must accept the batch's files as its own. So both rules have the
same inputs and command, and their `params` functions take `output`: Snakemake does not record such
params. No result goes stale by that, since each file's name holds a digest of its call.
"""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from polymerid.config import Config
from polymerid.errors import InputError
from polymerid.models.recipes import BUILT_IN, Recipe
from polymerid.workflow.benchmark_plan import BenchmarkPlan, overview_recipe
from polymerid.workflow.calls import in_rule_name
from polymerid.workflow.study_plan import StudyPlan

# A job is short if its fits times the libraries' megabytes are at most this: about ten seconds.
SHORT_WORK = 2500
SLOW_STEPS = {"network", "sklearn_forest", "baseline"}
# The calls of a batch are one argument of a command, which the system limits to 128 kB.
MOST_CALLS = 30


class Batch(NamedTuple):
    """One job. `rule` is its name."""

    rule: str
    inputs: dict[str, Any]
    outputs: list[str]
    log: str
    call: str


class _Jobs(NamedTuple):
    """Jobs of one rule that have the same inputs.

    Attributes:
        subject: the library or data set, for the batches' names.
        output: the parameter through which the jobs' function is given its file.
        calls: each job's call, by the file that it writes.
        processes: how many batches the jobs are shared between.
    """

    rule: str
    subject: str
    inputs: dict[str, Any]
    output: str
    calls: dict[str, str]
    processes: int


def batches_of(
    config: Config,
    studies: Iterable[StudyPlan],
    benchmarks: Iterable[BenchmarkPlan],
    receipt: Callable[[str], str],
    cores: int,
) -> Iterator[Batch]:
    """`receipt` names the file that stands for a data set."""
    if config["jobs"]["one_per"] != "core":
        return
    planned = [_study_jobs(plan, cores) for plan in studies]
    for each in [*planned, _benchmark_jobs(benchmarks, receipt, cores)]:
        # An input that cannot be read is reported later, and only if its results are wanted.
        with suppress(InputError, OSError):
            for jobs in each:
                yield from _dealt_out(jobs, f"{config['results']}/logs")


def _study_jobs(plan: StudyPlan, cores: int) -> Iterator[_Jobs]:
    short = [recipe for recipe in plan.recipes if _is_short(plan, recipe)]
    if not short:  # Planning would read the whole of a large library, for its checksum.
        return
    name, levels = plan.entry.name, sorted(plan.config["noise_levels"])
    inputs: dict[str, Any] = {"library": plan.library_file}
    noises = dict(zip(plan.noise_files(levels), map(plan.noise_call, levels), strict=True))
    yield _Jobs("jitter", name, inputs, "noise", noises, 1)

    inputs = inputs | {"noises": list(noises)}
    alone = overview_recipe(plan.config)  # So that `benchmarks` can ask for this recipe alone.
    parts = zip(plan.part_files(), plan.parts.values(), strict=True)
    scores = {file: it.call for file, it in parts if it.recipe in short and it.recipe != alone}
    yield _Jobs("evaluate", name, inputs, "scores", scores, cores)

    if plan.tests:
        pairs = zip(plan.transfers.items(), plan.recipes, strict=True)
        calls = dict(transfer for transfer, recipe in pairs if recipe in short)
        inputs = inputs | {"tests": list(plan.matches)}
        yield _Jobs("transfer", name, inputs, "scores", calls, math.ceil(cores / 2))


def _is_short(plan: StudyPlan, recipe: Recipe) -> bool:
    """Nothing is known of a user's own step, so it keeps a job and a log of its own."""
    known = all(step["name"] in BUILT_IN.keys() - SLOW_STEPS for step in recipe.steps)
    draws = len(plan.config["noise_levels"]) * plan.config["resampling"]["repeats"]
    return known and draws * plan.fits_per_draw(recipe) * max(plan.all_megabytes, 1) <= SHORT_WORK


def _benchmark_jobs(
    plans: Iterable[BenchmarkPlan], receipt: Callable[[str], str], cores: int
) -> Iterator[_Jobs]:
    """The benchmarks on the registry's data sets, which are small, except any with `jobs` set."""
    by_dataset: dict[str, dict[str, str]] = defaultdict(dict)
    for plan in plans:
        for dataset in plan.datasets if plan.benchmark.jobs == 1 else ():
            by_dataset[dataset] |= zip(plan.part_files(""), plan.calls.values(), strict=True)
    for dataset, calls in by_dataset.items():
        inputs = {"receipts": [receipt(dataset)]}
        yield _Jobs("score_benchmark", dataset, inputs, "scores", calls, math.ceil(cores / 2))


def _dealt_out(jobs: _Jobs, logs: str) -> Iterator[Batch]:
    missing = [file for file in jobs.calls if not Path(file).exists()]
    count = max(jobs.processes, math.ceil(len(missing) / MOST_CALLS))
    for number in range(1, count + 1):
        if len(files := missing[number - 1 :: count]) > 1:
            rule = f"{jobs.rule}_batch_{number}_{in_rule_name(jobs.subject)}"
            call = _in_turn({file: json.loads(jobs.calls[file]) for file in files}, jobs.output)
            yield Batch(rule, jobs.inputs, files, f"{logs}/batches/{rule}.log", call)


def _in_turn(calls: dict[str, Any], output: str) -> str:
    """One call of the same function, with a list of settings."""
    [function] = {call["function"] for call in calls.values()}
    settings = [call["settings"] | {output: file} for file, call in calls.items()]
    uses = sorted({name for call in calls.values() for name in call["uses"]})
    return json.dumps({"function": function, "settings": settings, "uses": uses})
