rule score_benchmark:
    input:
        lambda w: list(map(receipt, BENCHMARK_PLANS[w.benchmark].datasets)),
    output:
        scores=f"{BENCHMARK_WORK}/{{benchmark}}/{{part}}.parquet",
    log:
        f"{LOGS}/benchmarks/{{benchmark}}/{{part}}.log",
    wildcard_constraints:
        benchmark="[^/]+",
        part=r"(scores|noisy)-\d+-[0-9a-f]{12}",
    priority: 1  # The long jobs first, so that the short ones fill the end of the run.
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda w, attempt: BENCHMARK_PLANS[w.benchmark].memory_mb(attempt),
        runtime=lambda w, attempt: BENCHMARK_PLANS[w.benchmark].minutes(attempt),
    params:
        call=lambda w: BENCHMARK_PLANS[w.benchmark].calls[w.part],
        files=named_files,
    shell:
        RUN_JOB


# A rule for each benchmark, since each has its own list of outputs.
for planned in BENCHMARK_PLANS.values():
    if planned.benchmark.figures:

        rule:
            name:
                f"draw_benchmark_{in_rule_name(planned.benchmark.name)}"
            input:
                list(map(receipt, planned.datasets)),
                parts=lambda w, planned=planned: or_exit(planned.scores_for_figures),
                guard=guard(f"draw_benchmark_{in_rule_name(planned.benchmark.name)}"),
            output:
                figure_files(entries_of(planned.benchmark)),
            log:
                f"{LOGS}/benchmarks/{planned.benchmark.name}/draw.log",
            conda:
                ENVIRONMENT
            resources:
                mem_mb=lambda w, attempt, planned=planned: planned.memory_mb(attempt),
                runtime=lambda w, attempt, planned=planned: planned.minutes(attempt),
            params:
                call=lambda w, planned=planned: planned.figures_call(BENCHMARK_FIGURES),
                files=named_files,
            shell:
                RUN_JOB


rule summarise_benchmarks:
    input:
        parts=lambda w: benchmark_parts("scores"),
        noisy_parts=lambda w: benchmark_parts("noisy"),
        spectra=lambda w: list(overview_spectra()),
        guard=guard("summarise_benchmarks"),
    output:
        tables=expand(
            f"{BENCHMARK_TABLES}/{{name}}.csv",
            name=["summary", "scores", "datasets", "overview"],
        ),
        figure_tables=[f"{BENCHMARK_WORK}/{entry.name}.parquet" for entry in GENERAL_FIGURES],
    log:
        f"{LOGS}/benchmarks/summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=sized(400 + BOOTSTRAP_SETTINGS["resamples"] * 32e-6, per_input_mb=50),
        runtime=sized(5),
    params:
        call=lambda w: call(
            "polymerid.tabular.jobs:summarise",
            libraries=list(overview_spectra().values()),
            bootstrap=BOOTSTRAP_SETTINGS if BOOTSTRAP in GENERAL_FIGURES else None,
        ),
        files=named_files,
    shell:
        RUN_JOB


rule draw_benchmark_overview:
    input:
        tables=rules.summarise_benchmarks.output.figure_tables,
        guard=guard("draw_benchmark_overview"),
    output:
        figure_files(GENERAL_FIGURES),
        contents=f"{BENCHMARK_TABLES}/contents.json",
    log:
        f"{LOGS}/benchmarks/draw.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=sized(500),
        runtime=sized(5),
    params:
        call=lambda w: call(
            "polymerid.reports.benchmarks.drawing:draw_overview",
            folder=BENCHMARK_FIGURES,
            titles={name: each.benchmark.title for name, each in BENCHMARK_PLANS.items()},
            listing={"figures": chosen_figures(), "notes": chosen_benchmarks()[1]},
        ),
        files=named_files,
    shell:
        RUN_JOB
