# A rule for each job, not one with a wildcard: libraries differ in the figures that they get.
for drawing in chain.from_iterable(DRAWINGS.values()):

    rule:
        name:
            drawing.rule
        input:
            facts=drawing.facts,
            tables=drawing.tables,
        output:
            figures=drawing.figures,
        log:
            drawing.log,
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=sized(400, per_input_mb=5),
            runtime=sized(5),
        params:
            call=drawing.call,
            files=named_files,
        shell:
            RUN_JOB
