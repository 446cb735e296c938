"""Which fits a study makes. The workflow and `run_study` both take them from here."""

from __future__ import annotations

from typing import NamedTuple

from polymerid.config import Config
from polymerid.errors import InputError
from polymerid.models.recipes import (
    NO_AUGMENTATION,
    ListedDisturbance,
    Recipe,
    augmented_recipes,
    disturbances_of,
    recipes_of,
)


class Block(NamedTuple):
    """Each recipe, fitted at each level on each split of `repeats`.

    Attributes:
        name: "noise" for the study itself. It tells the blocks' jobs apart.
        disturbances: what the fits at level 0 are also scored under, in the first repeats.
    """

    name: str
    recipes: list[Recipe]
    levels: list[float]
    repeats: list[int]
    resampling: Config
    disturbances: list[ListedDisturbance]


def blocks_of(config: Config) -> list[Block]:
    """The noise study, any fits on clean spectra that it lacks, and the learning curve."""
    resampling, plain = config["resampling"], recipes_of(config)
    levels, repeats = sorted(config["noise_levels"]), list(range(resampling["repeats"]))
    *smaller, largest = sorted(resampling["train_share"])
    if smaller and resampling["method"] == "kfold":
        raise InputError("Config resampling: a list for train_share needs the method half_splits.")

    def unnested(share: float) -> Config:
        """Only the noise study reports a nested kappa, so the other blocks spare its fits."""
        return resampling | {"train_share": [share], "nested": False}

    noise = Block("noise", plain, levels, repeats, resampling | {"train_share": [largest]}, [])
    listed, disturbances = augmented_recipes(config), disturbances_of(config)
    if 0 in levels and NO_AUGMENTATION in config["augmentation"]:
        noise = noise._replace(disturbances=disturbances)
        listed = [recipe for recipe in listed if recipe.augmentation]
    elif not disturbances:
        listed = [recipe for recipe in listed if recipe.augmentation]
    first_repeats = repeats[: resampling["disturbed_repeats"]]
    clean = Block("clean", listed, [0], first_repeats, unnested(largest), disturbances)
    curve = [Block(f"share{s}", plain, levels, repeats, unnested(s), []) for s in smaller]
    return [noise, *([clean] if listed else []), *curve]


def summary_settings(config: Config) -> Config:
    """What `tables.all_tables` depends on."""
    conditions = [
        (disturbance["step"]["name"], severity)
        for disturbance in disturbances_of(config)
        for severity in disturbance["severities"]
    ]
    recipes = [recipe.identity for recipe in augmented_recipes(config)]
    shared = {key: config[key] for key in ("resampling", "seed", "confidence")}
    return shared | {"conditions": conditions, "recipes": recipes}
