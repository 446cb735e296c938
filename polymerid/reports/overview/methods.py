"""The study's methods, written from the config and from the words in glossary.yaml."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from polymerid.config import Config
from polymerid.identification.class_names import LONG_NAMES
from polymerid.models import robust, robust_views
from polymerid.models.recipes import Step, build, grids, recipes_of, step_of, transform_steps
from polymerid.reports.study.tables import StudyTables
from polymerid.reports.wording import counted, listed, percent, significant
from polymerid.study.noise import noise_settings

GLOSSARY = yaml.safe_load(Path(__file__).with_name("glossary.yaml").read_bytes())
# The config need not set these steps' settings, so their own defaults are reported.
_WITH_DEFAULTS = ("gaussian", "emsc", "baseline", "svm", "plsda")


class Methods:
    """What all libraries share: each transform's steps, each model, and the validation."""

    def __init__(self, config: Config) -> None:
        recipes = recipes_of(config)
        chains = {recipe.transform: transform_steps(config, recipe.transform) for recipe in recipes}
        self.transforms = {name: _chain(steps) for name, steps in chains.items()}
        self.transform_details = _details(step for steps in chains.values() for step in steps)
        self.models = {}
        for model in config["models"]:
            steps = [step_of(config, entry) for entry in config["model_steps"][model]]
            transforms = [recipe.transform for recipe in recipes if recipe.model == model]
            noun = "transform" if len(transforms) == 1 else "transforms"
            self.models[model] = (
                f"{_chain(steps)}. {_details(steps)} "
                f"The model ran on the {noun} {listed(transforms)}."
            )
        self.validation = _resampling(config)
        self.learning_curve = _learning_curve(config)


def library_paragraph(study: StudyTables, config: Config) -> str:
    facts = study.facts
    low, high = facts["range"]
    name = "simulated library" if facts["simulated"] else f"library {facts['name']}"
    origin = GLOSSARY["data"].get(facts["source"], "")
    meanings = LONG_NAMES | GLOSSARY["classes"] if origin else {}
    classes = []
    for label, size in facts["classes"].items():
        members = facts["merge_classes"].get(label, [label])
        meaning = listed(meanings.get(member, member) for member in members)
        spelt_out = "" if meaning.lower() == label.lower() else f"{meaning}; "
        classes.append(f"{label} ({spelt_out}{size:,})")
    return (
        f"The {name} holds {facts['spectra']:,} Fourier transform infrared (FTIR) spectra, at "
        f"{facts['points']:,} wavenumbers from {high:g} to {low:g} cm⁻¹. {origin} The "
        f"{len(classes)} classes, with their numbers of spectra, are {listed(classes)}. "
        f"{_noise(study, config)}"
    ) + "".join(
        f" The test library was {name}. {GLOSSARY['data'].get(name, '')} {notes}"
        for name, notes in study["test_libraries"][["test_library", "notes"]].to_numpy()
    )


def with_settings(name: str, settings: dict[str, Any]) -> str:
    """Such as "a random forest (500 trees; node size 5 or 10, tuned)"."""
    tuned, phrases = grids(Step(name=name, settings=settings)), []
    for key, value in settings.items():
        values = listed((_value(key, option) for option in tuned.get(key, [value])), "or")
        phrase = GLOSSARY["settings"].get(key, "{1} {0}").format(values, key)
        phrases.append(f"{phrase}, tuned" if key in tuned else phrase)
    return f"{name} ({'; '.join(phrases)})" if phrases else name


def in_plain_words(steps: list[Step]) -> str:
    """Such as "smoothing, then a random forest". Settings and the mask are left to the methods."""
    words = []
    for step in steps:
        name, settings = step["name"], step["settings"]
        order = settings.get("order", 1) if name == "difference" else settings.get("derivative")
        key = f"{name} {order}" if f"{name} {order}" in GLOSSARY["plain"] else name
        if name != "mask":
            words.append(GLOSSARY["plain"].get(key) or GLOSSARY["steps"].get(name, [name])[0])
    return ", then ".join(words)


def _noise(study: StudyTables, config: Config) -> str:
    noise = noise_settings(config, study.facts["source"])
    noisy = study["best"].query("noise > 0")
    if noisy.empty:
        return "No noise was added."
    levels = listed(f"{level:g}" for level in noisy["noise"])
    amplitudes = listed(map(significant, noisy["noise_amplitude"]))
    if noise["scale"] == "r_jitter":
        rule = f"{noise['gap_divisor']:g} × the smallest gap between values, as in R's jitter"
    else:
        rule = f"{noise['peak_divisor']:g} × the median peak height"
    uniform = (
        f"uniform with an amplitude of ±{amplitudes} absorbance at the "
        f"{'level' if len(noisy) == 1 else 'levels'} {levels} (level / {rule})"
    )
    what = {
        "jitter": f"Noise, {uniform},",
        "drift": f"Baseline drift of an offset, a slope and a bow, each {uniform},",
        "gaussian": f"Gaussian noise at a signal-to-noise ratio of {levels} (each spectrum's peak "
        f"height over the SD, a median SD of {amplitudes} absorbance)",
    }[noise["kind"]]
    where = "training and test spectra" if noise["applied_to"] == "both" else "test spectra only"
    return f"{what} was added to {where}, drawn afresh for each repeat and shared by all recipes."


def _resampling(config: Config) -> str:
    settings = config["resampling"]
    if settings["method"] == "kfold":
        design = f"stratified {settings['folds']}-fold cross-validation"
        parts = "repeats, each of which pools its folds' predictions"
    else:
        parts = "splits' test parts"
        design = (
            f"{counted(settings['splits'], 'stratified random split')}, with "
            f"{percent(max(settings['train_share']))} of each class, rounded up, for training"
        )
    together = "Copies of a spectrum"
    if settings["grouped"]:
        together += ", and a sample's replicates where the library names samples,"
    text = (
        f"All recipes shared {counted(settings['repeats'], 'repeat')} of {design}. "
        f"{together} stayed on one side. Each step was fitted on the training part alone. "
        f"Scores are means over the {parts}. All randomness derives from the seed {config['seed']}."
    )
    inner = f"by {settings['inner_folds']}-fold cross-validation inside the training part."
    if any(grids(step) for recipe in recipes_of(config) for step in recipe.steps):
        text += f" Tuned settings were chosen {inner}"
    if settings["nested"]:
        text += f" For the nested estimate, each split's recipe was chosen {inner}"
    return text


def _learning_curve(config: Config) -> str:
    shares = sorted(config["resampling"]["train_share"])
    if len(shares) == 1:
        return ""
    return (
        f"For the learning curve, the recipes without augmentation were scored in the same way "
        f"with {listed(map(percent, shares))} of each class for training. All other results are "
        f"those of {percent(shares[-1])}."
    )


def _chain(steps: list[Step]) -> str:
    return ", then ".join(map(_step, steps))


def _step(step: Step) -> str:
    name, settings = step["name"], step["settings"]
    if name in _WITH_DEFAULTS:
        defaults = build(Step(name=name, settings={})).get_params()
        settings = {key: value for key, value in defaults.items() if value is not None} | settings
    return with_settings(GLOSSARY["steps"].get(name, [name])[0], settings)


def _details(steps: Iterable[Step]) -> str:
    """What the steps do, each said once."""
    texts = (text for step in steps for text in GLOSSARY["steps"].get(step["name"], [])[1:])
    return " ".join(dict.fromkeys(texts)).format(robust=robust, views=robust_views)


def _value(key: str, value: Any) -> str:
    match key, value:
        case "variance" | "min_relative_gain", int() | float():
            return percent(value)
        case "window" | "lag" | "sd", int() | float():
            return f"{value:g} points"
        case "ranges", list():
            return ", ".join("–".join(map(str, ends)) for ends in value) or "no"
        case "max_features", "sqrt" | None:
            return "the square root of their number" if value else "all"
    return str(value).replace("cm-1", "cm⁻¹")
