# The checked config, and the functions that rules share.

import os
import re
import sys
from functools import cache
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from polymerid.config import identify_settings, load_config
from polymerid.datasets import registry
from polymerid.datasets.names import SIMULATED
from polymerid.errors import InputError
from polymerid.study.design import blocks_of
from polymerid.workflow.calls import RUN_JOB, call, for_attempt, in_rule_name, named_files, sized
from polymerid.workflow.figure_plan import drawings_of
from polymerid.workflow.launch import Run, shell_prefix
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


# A user's own steps are imported from the working folder, here as in the jobs.
sys.path.append(os.getcwd())
config.update(or_exit(load_config, config))
config["results"] = os.path.normpath(os.path.expanduser(config["results"]))
# Snakemake sets `nodes` for a cluster, whose jobs read this file again.
ON_CLUSTER = workflow.resource_settings.nodes or not workflow.is_main_process
if ON_CLUSTER and config["jobs"]["one_per"] == "core":
    config["jobs"]["one_per"] = "transform"

RECIPES = or_exit(blocks_of, config)[0].recipes
RESULTS = config["results"]
LOGS = f"{RESULTS}/logs"
WORK = f"{RESULTS}/work"
REPORT = f"{RESULTS}/report.html"
STUDY_REPORT = f"{RESULTS}/study.html"
ANSWER = f"{WORK}/answer.txt"
ENVIRONMENT = "../envs/polymerid.yaml"
PLANS = {name: StudyPlan(config, entry) for name, entry in or_exit(library_entries, config).items()}
DRAWINGS = {name: drawings_of(plan) for name, plan in PLANS.items()}
HAS_FOLDERS = bool(identify_settings(config)["folders"])
RUN = Run(RESULTS)

shell.executable("bash")
shell.prefix(shell_prefix(DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method))
if workflow.is_main_process:
    if warning := release_dead_locks():
        logger.warning(warning)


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
        RUN.guarded.update(results)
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
        RUN.notes["simulated"] = SIMULATED_NOTICE
        if config["library"] is None:
            RUN.notes[
                "simulated"
            ] += f"\n{DEFAULT} is missing because {registry.obstacles(DEFAULT)}."
        logger.warning(RUN.notes["simulated"])
    return names


def study_targets():
    files = []
    for library in study_libraries():
        RUN.notes[f"study {library}"] = (
            f"The study of {library} is in {RESULTS}/{library}/, "
            f"and its figures in {RESULTS}/figures/{library}/."
        )
        files += [f"{RESULTS}/{library}/{table}.csv" for table in SCORE_TABLES + LIBRARY_TABLES]
        files += [f"{RESULTS}/{library}/{name}" for name in ("best.model", "importances.csv")]
        files += [file for drawing in DRAWINGS[library] for file in drawing.figures]
    return files


def require_folders():
    if not HAS_FOLDERS:
        raise InputError("Config identify: name the spectra, as in --config identify=FOLDER.")
    return []


def identify_targets():
    if not HAS_FOLDERS:
        return []
    IDENTIFY.check_inputs()
    RUN.notes["identify"] = (
        f"The samples, identified by the model {IDENTIFY.model}, are in {IDENTIFY.report}. "
        "It lists any file that was refused."
    )
    return [IDENTIFY.report]


def study_report_targets():
    RUN.pages.add(STUDY_REPORT)
    return [*study_targets(), STUDY_REPORT, ANSWER]


def report_targets():
    RUN.pages.add(REPORT)
    return [REPORT]


def answer():
    if STUDY_REPORT not in RUN.pages:
        return []
    page = REPORT if REPORT in RUN.pages else STUDY_REPORT
    return ["", Path(ANSWER).read_text(encoding="utf-8"), f"Open {page} for the whole answer."]


def protect_users_work():
    if HAS_FOLDERS and IDENTIFY.store in RUN.guarded:
        or_exit(IDENTIFY.remember_corrections)
    for note in RUN.move_edited_aside():
        logger.warning(note)  # Now as well as at the end, which a killed run never reaches.
