from polymerid.workflow.report_plan import report_call

REPORT = f"{RESULTS}/report.html"


def report_targets(wildcards):
    CLOSING["open"] = f"Open {REPORT} for the answer."
    return [REPORT]


def real_libraries(wildcards):
    """Refuses the simulated library even if an earlier target of this run has settled for it."""
    chosen_libraries(config)
    return study_targets(wildcards)
