"""What to use on noisy spectra and on real particles, for the page and the terminal.

The recipes and their kappas are those of recommendations.csv. Nothing is chosen here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import pandas as pd

from polymerid.config import Config
from polymerid.models.recipes import FIELD, NO_AUGMENTATION, step_of
from polymerid.reports.overview.methods import GLOSSARY
from polymerid.reports.overview.scores import meaning_of, name_of, scored
from polymerid.reports.study.tables import StudyTables
from polymerid.reports.wording import counted, listed, number, percent
from polymerid.study.recommendations import CHOOSING_FOLDS, NOISY, PARTICLES, SAVED

# The libraries that the robust model's constants were chosen on, or that share spectra with those.
ROBUST_TUNED_ON = {"primpke2018", "primpke2018_substances", "openspecy2021", "fastex", "simulated"}
MOST_CLASSES_NAMED = 4


class Advice(NamedTuple):
    """The answer to one question. `evidence` has the scores, and `limits` what they do not say."""

    question: str
    verdict: str
    meaning: str
    evidence: str
    limits: list[str]


class Answer:
    def __init__(self, study: StudyTables, config: Config) -> None:
        self._study, self._config = study, config
        self._recipes, self._folds = study["recipes"], study["folds"]
        self._tests = study["test_libraries"].set_index("test_library")
        self._cells: dict[Any, list[Any]] = {
            purpose: list(rows.itertuples())
            for purpose, rows in study["recommendations"].groupby("purpose")
        }
        self._has_noise = any(cell.noise for cell in self._cells[NOISY])
        self.advice = [self._on_noisy_spectra(), self._on_real_particles()]

    @property
    def tested(self) -> str:
        facts = self._study.facts
        spectra = GLOSSARY["libraries"].get(facts["source"], "infrared spectra")
        return (
            f"Tested: {counted(len(self._recipes), 'recipe')} for naming a material, with "
            f"the library “{facts['name']}” of {facts['spectra']:,} {spectra}. Kappa is 1 if "
            f"perfect and 0 by chance; its {percent(self._config['confidence'])} interval is in "
            "brackets."
        )

    @property
    def saved(self) -> str:
        """Which recipe best.model holds, and why. It follows the file's name."""
        cells = self._cells[SAVED]
        holds = f"holds “{name_of(cells[0])}”"
        over = " over the noise levels" if len(self._cells[NOISY]) > 1 else ""
        if len(self._recipes) == 1:
            return f"{holds}, the only recipe."
        if len(self._tests):
            tests = "library" if len(self._tests) == 1 else "libraries"
            text = f"{holds}, which has the best mean kappa{over} on the test {tests}."
            if name_of(cells[0]) != name_of(self._cells[PARTICLES][0]):
                scores = (f"{self._on_test(name, cells)} on “{name}”" for name in self._tests.index)
                text += f" Scored in the same way, that choice gives {'; '.join(scores)}."
            return text
        saved, mean = self._recipes.iloc[0], number(cells[0].kappa)
        if self._recipes["flattered"].any() and not saved.flattered:
            holds += ", which of the recipes that are not flattered"
        else:
            holds += ", which"
        if saved.augmentation != NO_AUGMENTATION:
            over += " without its copies"
        if PARTICLES not in self._cells:
            return f"{holds} has the best mean kappa{over} ({mean})."
        return (
            f"{holds} is the best compromise. It has the highest mean ({mean}) of its kappa on "
            f"the library{over} ({number(saved.noise_kappa)}) and in the field test "
            f"({number(saved.field_kappa)})."
        )

    @property
    def published(self) -> str:
        table = self._study["published"].dropna(subset="published")
        if table.empty:
            return ""
        gaps, resampling = table["kappa"] - table["published"], self._config["resampling"]
        is_halved = resampling["method"] == "half_splits" and max(resampling["train_share"]) == 0.5
        unlike = "" if is_halved else " Those were trained on half of the library, unlike ours."
        return (
            f"Against {counted(len(gaps), 'kappa')} that Görgen (2019) published for a PCA and a "
            f"forest under noise, ours are {number(abs(gaps.mean()))} "
            f"{'higher' if gaps.mean() > 0 else 'lower'} on average, and differ by "
            f"{number(gaps.abs().max())} at most.{unlike}"
        )

    def summary(self, has_model: bool) -> str:
        """The answer for a terminal."""
        lines = [self.tested]
        for question, verdict, meaning, evidence, limits in self.advice:
            lines += ["", f"{question}: {verdict}{f' ({meaning})' if meaning else ''}."]
            lines.append("  " + " ".join([evidence, *limits]))
        model = self.saved if has_model else "holds no model, and says why."
        return "\n".join([*lines, "", f"best.model {model}", self.published]).strip() + "\n"

    @property
    def caveat(self) -> str:
        names = {self._study.facts["source"]: "this very library"}
        names |= {name: _test_library(name) for name in self._tests.index}
        tuned_on = [words for name, words in names.items() if name in ROBUST_TUNED_ON]
        if not (tuned_on and any(map(self._is_robust, self._recipes["model"]))):
            return ""
        return (
            f"The robust model's constants were chosen on spectra of {' and of '.join(tuned_on)}, "
            "so its scores on them are too high. No cross-validation can correct that, not even a "
            "nested one. polymerid's docs/robust-recipe.md has its scores on libraries that played "
            "no part in its design."
        )

    def _on_noisy_spectra(self) -> Advice:
        cells, study = self._cells[NOISY], self._study
        kappas = _at_both_ends(
            cells, lambda level: study.level_with_amplitude(level).replace(")", " absorbance)")
        )
        tested = self._tested_in(self._config["resampling"]["repeats"])
        return Advice(
            f"On {'noisy ' if self._has_noise else ''}spectra like the library's",
            *self._recommended(cells[0], len(study["ranking"])),
            f"Kappa is {kappas}. That rests on {self._basis(tested)}, each named by fits that had "
            "not seen it.",
            self._unscored(tested) + self._if_tuned(cells[0], [study.facts["source"]]),
        )

    def _on_real_particles(self) -> Advice:
        question = "On real particles"
        if PARTICLES not in self._cells:
            how = f"To find out, list {FIELD} among the disturbances, or give a test_library."
            why = ["Added noise does not tell which recipe works on them."]
            return Advice(question, "not tested", "", how, why)
        cells = self._cells[PARTICLES]
        evidence, limits = self._on_tests(cells) if len(self._tests) else self._in_field(cells[0])
        limits += self._if_tuned(cells[0], [*self._tests.index] or [self._study.facts["source"]])
        return Advice(question, *self._recommended(cells[0], len(self._recipes)), evidence, limits)

    def _in_field(self, cell: Any) -> tuple[str, list[str]]:
        tested = self._tested_in(self._config["resampling"]["disturbed_repeats"])
        evidence = (
            f"Kappa is {scored(cell)} in the field test, which simulates ageing, fouling and "
            f"another instrument on {self._basis(tested)}."
        )
        limits = ["This harsh test ranks recipes. It is no forecast of accuracy."]
        if cell.augmentation != NO_AUGMENTATION:
            limits.append("The score is flattered, since the recipe trained on such spectra.")
        elif self._recipes["flattered"].any():
            limits.append("It flatters recipes with augmentation, so those were left out.")
        return evidence, limits

    def _on_tests(self, cells: list[Any]) -> tuple[str, list[str]]:
        scores = []
        for name, test in self._tests.iterrows():
            basis = _spectra(test.spectra, test.spectra + test.left_out, test.samples, test.classes)
            scores.append(f"{self._on_test(name, cells)} on {_test_library(name)}, from {basis}")
        limits = []
        if len(self._recipes) > 1:
            limits.append(
                f"No sample chose its own recipe: each of {CHOOSING_FOLDS} parts of the samples "
                "was named by the recipe that did best on the others."
            )
        if name_of(cells[0]) in map(name_of, self._recipes.query("flattered").itertuples()):
            limits.append("Its copies flatter it in the simulated tests, but not here.")
        return f"Kappa is {'; and '.join(scores)}.", limits

    def _on_test(self, name: Any, cells: list[Any]) -> str:
        # A test library's noise is scaled to its own peaks, so it lacks the library's amplitudes.
        own = [cell for cell in cells if cell.test_library == name]
        if not any(cell.noise for cell in own):
            return scored(own[0])
        return _at_both_ends(own, self._study.level_name)

    def _recommended(self, cell: Any, candidates: int) -> tuple[str, str]:
        verb = "use" if candidates > 1 else "the only recipe was"
        return f"{verb} “{name_of(cell)}”", meaning_of(cell, self._config)

    def _tested_in(self, repeats: int) -> pd.DataFrame:
        """The library's spectra that were on the test side of a split of the first `repeats`."""
        prefixes = tuple(f"repeat{repeat}_" for repeat in range(repeats))
        sides = self._folds.loc[:, self._folds.columns.str.startswith(prefixes)]
        return self._folds[(sides == "test").any(axis=1)]

    def _basis(self, tested: pd.DataFrame) -> str:
        samples, classes = tested["group"].nunique(), tested["class"].nunique()
        return _spectra(len(tested), len(self._folds), samples, classes)

    def _unscored(self, tested: pd.DataFrame) -> list[str]:
        small = sorted({*self._folds["class"]} - {*tested["class"]})
        names = listed(small) if 0 < len(small) <= MOST_CLASSES_NAMED else f"{len(small)} classes"
        return [f"{names} had too few samples to be scored."] if small else []

    def _if_tuned(self, cell: Any, scored_on: Iterable[str]) -> list[str]:
        if self._is_robust(cell.model) and ROBUST_TUNED_ON.intersection(scored_on):
            return ["The robust model was designed on these spectra and may do worse on others."]
        return []

    def _is_robust(self, model: str) -> bool:
        return step_of(self._config, self._config["model_steps"][model][-1])["name"] == "robust"


def _at_both_ends(cells: list[Any], level_name: Callable[[float], str]) -> str:
    return listed(
        f"{scored(cell)} {f'at {level_name(cell.noise)}' if cell.noise else 'without noise'}"
        for cell in cells[:1] + cells[1:][-1:]
    )


def _spectra(used: int, total: int, samples: int, classes: int) -> str:
    """Such as "12 of the 20 spectra (6 samples) in 3 classes"."""
    count = f"{used:,} of the {total:,}" if used < total else f"all {total:,}"
    replicates = f" ({counted(samples, 'sample')})" if samples < used else ""
    return f"{count} spectra{replicates} in {classes} classes"


def _test_library(name: Any) -> str:
    meaning = GLOSSARY["libraries"].get(name)
    return f"the test library “{name}”{f' of {meaning}' if meaning else ''}"
