"""What was tested, which recipe to use, and how sure that is, in plain words."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from polymerid.config import Config
from polymerid.models.recipes import recipe_name, step_of, transform_steps
from polymerid.reports.overview.methods import GLOSSARY, in_plain_words
from polymerid.reports.study.tables import RECIPE, StudyTables
from polymerid.reports.wording import counted, listed, number, percent
from polymerid.study.winner import best_first

# The libraries that the robust model's constants were chosen on, or that share spectra with those.
ROBUST_TUNED_ON = {"primpke2018", "primpke2018_substances", "openspecy2021", "fastex", "simulated"}
MOST_COLUMNS = 5


class RecipeText(NamedTuple):
    name: str
    meaning: str


class Answer:
    """`choice` has the best mean kappa over the levels: on `tests`, if there are any."""

    def __init__(self, study: StudyTables, config: Config) -> None:
        self._study, self._config = study, config
        self.recipes: dict[Any, RecipeText] = {}
        self._robust = []
        for model, transform in study["ranking"][RECIPE].to_numpy():
            steps = [step_of(config, entry) for entry in config["model_steps"][model]]
            first = in_plain_words(transform_steps(config, transform)) or "the raw spectra"
            meaning = f"{first}, then {in_plain_words(steps)}"
            self.recipes[model, transform] = RecipeText(recipe_name(model, transform), meaning)
            if steps[-1]["name"] == "robust":
                self._robust.append(self.recipes[model, transform])
        self._best_first = best_first(study["kappa"], study["transfer"])[RECIPE]
        self._chosen = self._best_first[:1]
        self.tests = dict(study["test_libraries"][["test_library", "notes"]].to_numpy())
        self.choice = self.recipes[tuple(self._chosen.iloc[0])]
        self.rivals = len(self.recipes) - 1
        # A level's first comparison is with the next best recipe.
        leads = study["comparisons"].drop_duplicates("noise").filter(regex="^(noise|difference)")
        self.winners: list[Any] = list(study["best"].merge(leads, how="left").itertuples())
        self.has_nested = study["best"]["nested_kappa"].notna().any()
        levels = study["best"]["noise"].tolist()
        step = math.ceil(len(levels) / MOST_COLUMNS)
        self._shown = [*levels[:-1:step], levels[-1]]
        self.level_names = list(map(study.level_name, self._shown))

    @property
    def tested(self) -> str:
        facts = self._study.facts
        spectra = GLOSSARY["libraries"].get(facts["source"], "infrared spectra")
        noise = " under added noise" if self._study["best"]["noise"].any() else ""
        return (
            f"Tested: {counted(self.rivals + 1, 'recipe')} for naming a material{noise}, on "
            f"{facts['spectra']:,} {spectra} in {len(facts['classes'])} classes "
            f"(the library “{facts['name']}”)."
        )

    @property
    def headline(self) -> str:
        verb = "Use" if self.rivals else "The only recipe was"
        return f"{verb} “{self.choice.name}”: {self.choice.meaning}."

    @property
    def score(self) -> str:
        # A test library's noise is scaled to its own peaks, so it lacks the library's amplitudes.
        study, transfer = self._study, self._chosen.merge(self._study["transfer"])
        scores = [
            f"{self._at_both_ends(cells, study.level_name)} on {_test_library(name)}"
            for name, cells in transfer.groupby("test_library", sort=False)
        ]
        inside = self._at_both_ends(
            self._chosen.merge(study["kappa"]),
            lambda level: study.level_with_amplitude(level).replace(")", " absorbance)"),
        )
        return (
            f"Its kappa (1 is perfect, 0 is chance), with a {percent(self._config['confidence'])} "
            f"interval, is {'; '.join(scores) or inside}."
        )

    @property
    def summary(self) -> str:
        text = f"{self.tested}\n{self.headline}\n{self.score}"
        scored_on = self.tests or [self._study.facts["source"]]
        if self.choice in self._robust and ROBUST_TUNED_ON.intersection(scored_on):
            text += " The robust model was designed on these spectra and may do worse on others."
        return text + "\n"

    @property
    def certainty(self) -> str:
        """At which levels the choice won, and whether its lead there is significant."""
        verdicts: dict[str, list[str]] = {}
        kappas = self._chosen.merge(self._study["kappa"])["kappa"]
        for kappa, best in zip(kappas, self.winners, strict=True):
            if kappa < best.kappa:
                verdict = "another recipe scored higher"
            elif best.rivals_within_noise:
                verdict = "no recipe scored higher, but a rival may be as good"
            else:
                verdict = "it is clearly ahead of every rival"
            verdicts.setdefault(verdict, []).append(self._study.level_name(best.noise))
        text = "; at ".join(f"{listed(where)}, {verdict}" for verdict, where in verdicts.items())
        return f"{'Inside the library, at' if self.tests else 'At'} {text}." if self.rivals else ""

    @property
    def caveat(self) -> str:
        names = {name: f"“{name}”" for name in self.tests}
        names = {self._study.facts["source"]: "this very library"} | names
        tuned_on = [words for name, words in names.items() if name in ROBUST_TUNED_ON]
        if not (self._robust and tuned_on):
            return ""
        return (
            f"The robust model's constants were chosen on spectra of {' and of '.join(tuned_on)}, "
            "so its scores on them are too high. No cross-validation can correct that, not even a "
            "nested one. polymerid's docs/robust-recipe.md has its scores on libraries that played "
            "no part in its design."
        )

    @property
    def ranked(self) -> list[tuple[RecipeText, list[str]]]:
        """Each recipe's mean kappa, and its kappa at `level_names`. A star marks the close ones."""
        pairs = self._study["comparisons"]
        close = pairs.loc[pairs["within_noise"] == 1, ["other_model", "other_transform", "noise"]]
        starred, rows = set(close.itertuples(index=False, name=None)), []
        for row in self._study["ranking"].to_dict("records"):
            recipe = row["model"], row["transform"]
            kappas = [number(row["mean_kappa"])]
            for level in self._shown:
                star = "*" if (*recipe, level) in starred else ""
                kappas.append(star + number(row[f"kappa_at_{level:g}"]))
            rows.append((self.recipes[recipe], kappas))
        return rows

    def transfer(self, test: str) -> list[tuple[RecipeText, list[str]]]:
        """Each recipe's mean kappa on a test library, and that at the least and the most noise."""
        table, rows = self._best_first.merge(self._study["transfer"]), []
        for recipe, cells in table[table["test_library"] == test].groupby(RECIPE, sort=False):
            ends = [scored(cell) for cell in cells.iloc[[0, -1]].itertuples()]
            rows.append((self.recipes[recipe], [number(cells["kappa"].mean()), *ends]))
        return rows

    def _at_both_ends(self, cells: pd.DataFrame, level_name: Callable[[float], str]) -> str:
        ends = cells.iloc[[0, -1]] if len(cells) > 1 else cells
        return listed(
            f"{scored(cell)} {f'at {level_name(cell.noise)}' if cell.noise else 'without noise'}"
            for cell in ends.itertuples()
        )


def _test_library(name: Any) -> str:
    meaning = GLOSSARY["libraries"].get(name)
    return f"the test library “{name}”{f', {meaning}' if meaning else ''}"


def scored(row: Any, name: str = "kappa") -> str:
    """A score with its interval, if it has one."""
    value, low, high = (number(getattr(row, name + end)) for end in ("", "_low", "_high"))
    return value if low == "–" else f"{value} ({low} to {high})"
