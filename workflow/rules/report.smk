# Everything, but it fails rather than use simulated data or leave a data set out.
rule paper:
    input:
        goal(real_libraries, benchmark_targets, identify_targets, report_targets, strict=True),


rule report:
    input:
        results=goal(study_targets, benchmark_targets),
    output:
        report=REPORT,
    log:
        f"{LOGS}/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=sized(400),
        runtime=sized(5),
    params:
        call=lambda w: report_call(
            config, map(PLANS.get, study_libraries()), chosen_benchmarks()[0]
        ),
        files=named_files,
    shell:
        RUN_JOB
