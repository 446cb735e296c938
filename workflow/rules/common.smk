# The checked config, and the functions that rules share.

import os
import re
import sys
import time
from functools import cache
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from polymerid.config import load_config
from polymerid.datasets import registry
from polymerid.datasets.names import SIMULATED
from polymerid.errors import InputError
from polymerid.job import sweep_less_often
from polymerid.storage.outputs import make_room
from polymerid.models.recipes import recipes_of
from polymerid.workflow.batches import batches_of
from polymerid.workflow.calls import RUN_JOB, call, for_attempt, in_rule_name, named_files, sized
from polymerid.workflow.figure_plan import drawings_of
from polymerid.workflow.identify_plan import IdentifyPlan
from polymerid.workflow.launch import failure_causes, moved_aside, notes_on_moved, shell_prefix
from polymerid.workflow.libraries import (
    DEFAULT,
    SIMULATED_NOTICE,
    chosen_libraries,
    library_entries,
)
from polymerid.workflow.report_plan import report_call
from polymerid.workflow.resume import release_dead_locks, remake_doubtful
from polymerid.workflow.study_plan import LIBRARY_TABLES, SCORE_TABLES, StudyPlan


def or_exit(function, *arguments):
    """A user's mistake ends the run with its message alone, before any job starts."""
    try:
        return function(*arguments)
    except InputError as error:
        sys.exit(f"Error: {error}")


sweep_less_often()
# A user's own steps are imported from the working folder, here as in the jobs.
sys.path.append(os.getcwd())
config.update(or_exit(load_config, config))
config["results"] = os.path.normpath(os.path.expanduser(config["results"]))
or_exit(recipes_of, config)

STARTED = time.time()
RESULTS = config["results"]
LOGS = f"{RESULTS}/logs"
WORK = f"{RESULTS}/work"
REPORT = f"{RESULTS}/report.html"
STUDY_REPORT = f"{RESULTS}/study.html"
ANSWER = f"{WORK}/answer.txt"
ENVIRONMENT = "../envs/polymerid.yaml"
PLANS = {name: StudyPlan(config, entry) for name, entry in or_exit(library_entries, config).items()}
DRAWINGS = {name: drawings_of(plan) for name, plan in PLANS.items()}
IDENTIFY = or_exit(IdentifyPlan, config)
# Filled as Snakemake plans the run: its results, its closing message, and the reports it makes.
GUARDED = set()
CLOSING = {}
PAGES = set()
MOVED_EARLIER = set()

shell.executable("bash")
shell.prefix(shell_prefix(DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method))
if workflow.is_main_process:
    release_dead_locks()


wildcard_constraints:
    library="|".join(map(re.escape, PLANS)),
    version="[0-9a-f]{12}",


def goal(*sources):
    """The input of a target rule: the files that each of `sources` asks for.

    They are worked out only if the target is wanted, and so never on a compute node.
    """
    return lambda wildcards: [file for source in sources for file in or_exit(source)]


def guard(rule_name):
    """An empty input, for each rule that writes results for the user.

    Snakemake deletes a job's outputs before the job starts. So those that the run needs are noted
    here, for `onstart` to move aside any that was edited, and such a result is then made again.
    """

    def no_files(wildcards):
        outputs = expand(getattr(rules, rule_name).output, **wildcards)
        results = [file for file in outputs if not Path(file).is_relative_to(WORK)]
        GUARDED.update(results)
        remake_doubtful(workflow, results)
        return []

    return no_files


def receipt(dataset):
    """The file that stands for a registry data set being here and verified."""
    return f"{WORK}/datasets/{dataset}.sha256"


def plan(wildcards):
    return PLANS[wildcards.library]


@cache
def study_libraries():
    names = or_exit(chosen_libraries, config)
    if any(PLANS[name].entry.source == SIMULATED for name in names):
        CLOSING["simulated"] = SIMULATED_NOTICE
        if config["library"] is None:
            CLOSING["simulated"] += f"\n{DEFAULT} is missing because {registry.obstacles(DEFAULT)}."
        logger.warning(CLOSING["simulated"])
    return names


def study_targets():
    files = []
    for library in study_libraries():
        CLOSING[f"study {library}"] = (
            f"The study of {library} is in {RESULTS}/{library}/, "
            f"and its figures in {RESULTS}/figures/{library}/."
        )
        files += [f"{RESULTS}/{library}/{table}.csv" for table in SCORE_TABLES + LIBRARY_TABLES]
        files += [f"{RESULTS}/{library}/best.model"]
        files += [file for drawing in DRAWINGS[library] for file in drawing.figures]
    return files


def identify_targets(required=False):
    targets = IDENTIFY.targets(required)
    if targets:
        CLOSING["identify"] = (
            f"The samples, identified by the model {IDENTIFY.model}, are in {targets[0]}. "
            "It lists any file that was refused."
        )
    return targets


def study_report_targets():
    PAGES.add(STUDY_REPORT)
    return [*study_targets(), STUDY_REPORT, ANSWER]


def report_targets():
    PAGES.add(REPORT)
    return [REPORT]


def answer():
    if STUDY_REPORT not in PAGES:
        return []
    page = REPORT if REPORT in PAGES else STUDY_REPORT
    return ["", Path(ANSWER).read_text(encoding="utf-8"), f"Open {page} for the whole answer."]


def remember_corrections():
    if IDENTIFY.store in GUARDED:
        or_exit(IDENTIFY.remember_corrections)


def move_edited_aside():
    MOVED_EARLIER.update(moved_aside(RESULTS))
    for note in make_room(sorted(GUARDED)):
        logger.warning(note)  # Now as well as at the end, which a killed run never reaches.


def closing_message(logs, *lines):
    """It lists every file that was moved aside, by `onstart` or by a job such as `identify`."""
    moved = notes_on_moved(moved_aside(RESULTS) - MOVED_EARLIER)
    return "\n".join(["", *(f"The full log is in {log}" for log in logs), *moved, *lines])
