"""The methods of the disturbances and of augmentation, written from the config."""

from __future__ import annotations

from polymerid.config import Config
from polymerid.models.recipes import FIELD, ListedDisturbance, augmented_recipes, disturbances_of
from polymerid.reports.overview.methods import with_settings
from polymerid.reports.study.terms import terms_of
from polymerid.reports.wording import listed


class DisturbanceMethods:
    """`rows` has each one's name, meaning and severities. A paragraph may be empty."""

    def __init__(self, config: Config) -> None:
        tested = {each["step"]["name"]: each for each in disturbances_of(config)}
        copied = {
            recipe.augmentation["step"]["name"]: recipe.augmentation
            for recipe in augmented_recipes(config)
            if recipe.augmentation
        }
        self.has_field = FIELD in tested
        self.rows = list(map(_row, tested.values()))
        for label, meaning, severities in map(_row, copied.values()):
            if (label, meaning, severities) not in self.rows:
                self.rows.append((f"{label}, for copies", meaning, severities))
        self.testing = _testing(config["resampling"], self.has_field) if tested else ""
        self.augmentation = _augmentation(list(copied), config) if copied else ""


def _row(disturbance: ListedDisturbance) -> tuple[str, str, str]:
    step = disturbance["step"]
    terms = terms_of(step["name"])
    severities = listed(f"{severity:g}" for severity in disturbance["severities"])
    measure = f": {terms.severity} ({terms.unit})" if terms.unit else ""
    return with_settings(step["name"], step["settings"]), terms.meaning, severities + measure


def _testing(resampling: Config, has_field: bool) -> str:
    repeats = min(resampling["disturbed_repeats"], resampling["repeats"])
    first = f"first {repeats} repeats" if repeats > 1 else "first repeat"
    text = (
        "Each recipe was fitted on training spectra without noise, and scored on the test spectra "
        f"after each disturbance at each severity. This used the splits of the {first}, as does "
        "the clean kappa beside these scores. The two sides of a split were never disturbed "
        "together."
    )
    if has_field:
        text += (
            f" The field test is the mean kappa over the severities of {FIELD}. It is harsh, and "
            "serves to rank the recipes: it is no forecast of their accuracy on real particles."
        )
    return text


def _augmentation(names: list[str], config: Config) -> str:
    return (
        f"For augmentation by {listed(names, 'or by')}, each training spectrum was joined by "
        f"disturbed copies of itself ({config['augmented_copies']:,}), which took the severities "
        "in turn. No test spectrum was copied. Such a recipe is flattered by the disturbance that "
        f"it was trained on, and by {FIELD}, which has something of each; one trained on {FIELD} "
        "is flattered by all. If such a test was made, the recipe is marked, and is ranked among "
        "the others only on a test library. The study of noise inside the library used no "
        "augmentation."
    )
