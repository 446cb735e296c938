from snakemake.utils import min_version

min_version("9.27")


# Reads config/config.yaml and config/benchmarks.yaml, lays --config over them, and checks them.
include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/study.smk"
include: "workflow/rules/benchmarks_common.smk"
include: "workflow/rules/benchmarks.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


# Planning these rules imports the readers, which a run without folders can do without.
if HAS_FOLDERS:

    include: "workflow/rules/identify.smk"


EVERYTHING = study_report_targets, benchmark_targets, identify_targets, report_targets


rule all:
    default_target: True
    input:
        goal(*EVERYTHING),


# Everything, but it fails rather than use simulated data or leave a data set out.
rule paper:
    input:
        goal(require_real_data, *EVERYTHING),


rule study:
    input:
        goal(study_report_targets),


rule benchmarks:
    input:
        goal(benchmark_targets),


rule identify:
    input:
        goal(require_folders, identify_targets),


onstart:
    protect_users_work()


onsuccess:
    logger.info(RUN.success_message(log, answer()), extra={"closing": True})


onerror:
    logger.error(RUN.failure_message(log))
