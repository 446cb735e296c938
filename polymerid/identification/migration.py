"""Opens models of formats 1 and 2, which held a method version in place of their settings."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np
import yaml

from polymerid.models.stored import Arrays, Settings, checked_array, with_settings


def to_format_3(old: Arrays) -> tuple[Settings, dict[str, np.ndarray]]:
    """The classifier's settings, as its release had them, and its arrays."""
    released = yaml.safe_load(Path(__file__).with_name("released_settings.yaml").read_bytes())
    release = released[int(checked_array(old, "version", "i"))]
    classes = np.unique(old["labels"])
    arrays = {**old, "classes": classes, "columns": np.arange(len(classes))}
    settings = release["any"] | {"threshold": float(checked_array(old, "threshold", "f"))}
    network = settings | release["network"]

    if "recipe" in old:
        model, transform, steps = json.loads(str(checked_array(old, "recipe", "U")))
        recipe = {"model": model, "transform": transform, "steps": steps, "augmentation": None}
        arrays["library_copies"] = old["library_absorbance"][:0]
        last = f"step{len(steps) - 1}."
        if f"{last}layers" in old:  # Its last step is a network, which had no names of its own.
            names = dict.fromkeys(("ids", "substances"), old[f"{last}labels"])
            step = with_settings(names | {"trained_on": np.array(release["trained_on"])}, network)
            arrays |= {last + name: array for name, array in step.items()}
        if model == "network":
            settings["mixtures"] = network["mixtures"]
        return settings | {"kind": "calibrated", "recipe": recipe, "seed": int(old["seed"])}, arrays
    if not checked_array(old, "layers", "i"):
        return settings | {"kind": "correlation"}, arrays
    arrays["trained_on"] = np.array(release["trained_on"])
    if "taught" in old:
        arrays["taught_absorbance"] = old["taught"]
        return network | {"kind": "taught", "teaching": release["teaching"]}, arrays
    return network | {"kind": "network"}, arrays
