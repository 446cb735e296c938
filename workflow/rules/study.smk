# Reading and summarising a large library is too much for a cluster's login node.
ALL_SMALL = all(each.entry.megabytes < 100 for each in PLANS.values())


rule prepare_library:
    input:
        lambda w: [receipt(plan(w).entry.source)] if plan(w).entry.in_registry else [],
    output:
        library=f"{WORK}/{{library}}/library-{{version}}.npz",
    log:
        f"{LOGS}/{{library}}/library-{{version}}.log",
    priority: 3
    localrule: ALL_SMALL
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda w, attempt: for_attempt(400 + 4 * plan(w).entry.megabytes, attempt),
        runtime=lambda w, attempt: for_attempt(5 + plan(w).entry.megabytes / 200, attempt),
    params:
        call=lambda w: plan(w).prepare_call,
        files=named_files,
    shell:
        RUN_JOB


# Its output is the amplitude and seed, from which each job makes the same draws.
rule jitter:
    input:
        library=lambda w: plan(w).library_file,
    output:
        noise=f"{WORK}/{{library}}/noise-{{level}}-{{version}}.json",
    log:
        f"{LOGS}/{{library}}/noise-{{level}}-{{version}}.log",
    priority: 3
    localrule: ALL_SMALL
    conda:
        ENVIRONMENT
    resources:
        mem_mb=sized(200, per_input_mb=4),
        runtime=sized(5, per_input_mb=0.002),
    params:
        call=lambda w: plan(w).noise_call(w.level),
        files=named_files,
    shell:
        RUN_JOB


rule evaluate:
    input:
        library=lambda w: plan(w).library_file,
        noises=lambda w: plan(w).noise_files(plan(w).parts[w.part].block.levels),
    output:
        scores=f"{WORK}/{{library}}/scores/{{part}}.parquet",
    log:
        f"{LOGS}/{{library}}/evaluate/{{part}}.log",
    priority: 1  # Before the drawing, which can use the idle core during `aggregate`.
    conda:
        ENVIRONMENT
    threads: lambda w: plan(w).threads
    resources:
        mem_mb=lambda w, input, threads, attempt: for_attempt(
            500 + threads * 200 + (4 + 6 * threads * plan(w).copies) * input.size_mb, attempt
        ),
        runtime=lambda w, input, attempt: plan(w).minutes(w.part, input.size_mb, attempt),
    params:
        call=lambda w: plan(w).parts[w.part].call,
        files=named_files,
    shell:
        RUN_JOB


rule match_test_library:
    input:
        lambda w: [receipt(test.source) for test in plan(w).tests if test.in_registry],
        library=lambda w: plan(w).library_file,
    output:
        test=f"{WORK}/{{library}}/test-{{version}}.npz",
    log:
        f"{LOGS}/{{library}}/test-{{version}}.log",
    priority: 3  # A test library that does not fit ends the run before the long jobs.
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda w, attempt: for_attempt(500 + 8 * plan(w).all_megabytes, attempt),
        runtime=lambda w, attempt: for_attempt(5 + plan(w).all_megabytes / 100, attempt),
    params:
        call=lambda w, output: plan(w).matches[output.test],
        files=named_files,
    shell:
        RUN_JOB


rule transfer:
    input:
        library=lambda w: plan(w).library_file,
        noises=lambda w: plan(w).noise_files(),
        tests=lambda w: list(plan(w).matches),
    output:
        scores=f"{WORK}/{{library}}/transfer/{{part}}.parquet",
    log:
        f"{LOGS}/{{library}}/transfer/{{part}}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: lambda w: plan(w).threads
    resources:
        mem_mb=lambda w, input, threads, attempt: for_attempt(
            500 + (2 + 8 * threads * plan(w).copies) * input.size_mb, attempt
        ),
        runtime=lambda w, input, attempt: for_attempt(
            20 + 0.5 * plan(w).copies * input.size_mb, attempt
        ),
    params:
        call=lambda w, output: plan(w).transfers[output.scores],
        files=named_files,
    shell:
        RUN_JOB


rule aggregate:
    input:
        library=lambda w: plan(w).library_file,
        noises=lambda w: plan(w).noise_files(),
        parts=lambda w: plan(w).part_files(),
        tests=lambda w: list(plan(w).matches),
        transfers=lambda w: list(plan(w).transfers),
        guard=guard("aggregate"),
    output:
        tables=[f"{RESULTS}/{{library}}/{table}.csv" for table in SCORE_TABLES],
        predictions=f"{RESULTS}/{{library}}/predictions.csv",
    log:
        f"{LOGS}/{{library}}/aggregate.log",
    localrule: ALL_SMALL
    conda:
        ENVIRONMENT
    resources:
        mem_mb=sized(400, per_input_mb=3),
        runtime=sized(5, per_input_mb=0.02),
    params:
        call=lambda w: plan(w).summary_call,
        files=named_files,
    shell:
        RUN_JOB


rule best_model:
    input:
        library=lambda w: plan(w).library_file,
        ranked=f"{RESULTS}/{{library}}/recipes.csv",
        guard=guard("best_model"),
    output:
        model=f"{RESULTS}/{{library}}/best.model",
    log:
        f"{LOGS}/{{library}}/best_model.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda w, input, attempt: for_attempt(
            600 + 12 * plan(w).copies * input.size_mb, attempt
        ),
        runtime=lambda w, input, attempt: for_attempt(
            15 + 0.3 * plan(w).copies * input.size_mb, attempt
        ),
    params:
        call=lambda w: plan(w).best_model_call,
        files=named_files,
    shell:
        RUN_JOB


rule importances:
    input:
        library=lambda w: plan(w).library_file,
        noises=lambda w: plan(w).noise_files(),
        ranked=f"{RESULTS}/{{library}}/recipes.csv",
        guard=guard("importances"),
    output:
        table=f"{RESULTS}/{{library}}/importances.csv",
    log:
        f"{LOGS}/{{library}}/importances.log",
    priority: 1  # Before `best_model`, since the figures wait for it.
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda w, input, attempt: for_attempt(
            500 + 60 * plan(w).copies + 2 * input.size_mb, attempt
        ),
        runtime=sized(15),
    params:
        call=lambda w: plan(w).importances_call,
        files=named_files,
    shell:
        RUN_JOB


rule describe_library:
    input:
        library=lambda w: plan(w).library_file,
        noises=lambda w: plan(w).noise_files(),
        guard=guard("describe_library"),
    output:
        tables=[f"{RESULTS}/{{library}}/{table}.csv" for table in LIBRARY_TABLES],
        facts=f"{RESULTS}/{{library}}/library.json",
    log:
        f"{LOGS}/{{library}}/describe.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=sized(500, per_input_mb=8),
        runtime=sized(5, per_input_mb=0.2),
    params:
        call=lambda w: plan(w).description_call,
        files=named_files,
    shell:
        RUN_JOB
