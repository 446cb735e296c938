from snakemake.utils import min_version

min_version("9.20")


# Reads config/config.yaml and config/benchmarks.yaml, lays --config over them, and checks them.
include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/study.smk"
include: "workflow/rules/benchmarks_common.smk"
include: "workflow/rules/benchmarks.smk"
include: "workflow/rules/identify_common.smk"
include: "workflow/rules/identify.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report_common.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        goal(study_targets, benchmark_targets, identify_targets, report_targets),


onstart:
    warm_up()


onsuccess:
    print(closing_message())


onerror:
    print(failure_causes(LOGS, since=STARTED), file=sys.stderr)
