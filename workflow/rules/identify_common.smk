# The plan for the sample folders that the config names.

from polymerid.workflow.identify_plan import IdentifyPlan

IDENTIFY = IdentifyPlan(config)


def identify_targets(wildcards, required=False):
    targets = IDENTIFY.targets(required)
    if targets:
        CLOSING["identify"] = (
            f"The samples, identified by the model {IDENTIFY.model}, are in {targets[0]}. "
            "It lists any file that was refused."
        )
    return targets
