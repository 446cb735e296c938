from polymerid.workflow.identify_plan import IdentifyPlan

IDENTIFY = or_exit(IdentifyPlan, config)


rule identify_map:
    input:
        lambda w: [receipt(dataset) for dataset in IDENTIFY.datasets],
    output:
        examined=f"{WORK}/maps/{{map}}.zip",
    log:
        f"{LOGS}/identify_map/{{map}}.log",
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=lambda w, attempt: for_attempt(1500 + IDENTIFY.map_megabytes(w.map) / 10, attempt),
        runtime=lambda w, attempt: for_attempt(10 + IDENTIFY.map_megabytes(w.map) / 1000, attempt),
    params:
        call=lambda w: IDENTIFY.map_call(w.map),
        files=named_files,
    shell:
        RUN_JOB


rule identify_samples:
    input:
        lambda w: [receipt(dataset) for dataset in IDENTIFY.datasets],
        examined=lambda w: expand(rules.identify_map.output.examined, map=IDENTIFY.maps),
        guard=guard("identify_samples"),
    output:
        store=IDENTIFY.store,
    log:
        f"{LOGS}/identify.log",
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=sized(2000),
        runtime=lambda w, attempt: for_attempt(10 + IDENTIFY.megabytes / 200, attempt),
    params:
        call=lambda w: IDENTIFY.call,
        files=named_files,
    shell:
        RUN_JOB


rule count_particles:
    input:
        store=rules.identify_samples.output.store,
        guard=guard("count_particles"),
    output:
        table=f"{IDENTIFY.out}/identifications.csv",
        report=IDENTIFY.report,
    log:
        f"{LOGS}/count.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=sized(2000),
        runtime=sized(10, 0.002),
    params:
        call=lambda w: IDENTIFY.count_call,
        files=named_files,
    shell:
        RUN_JOB
