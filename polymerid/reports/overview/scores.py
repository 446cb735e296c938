"""The tables of every recipe's scores, which stand behind the answer."""

from __future__ import annotations

import math
from typing import Any

from polymerid.config import Config
from polymerid.models.recipes import NO_AUGMENTATION, recipe_name, step_of, transform_steps
from polymerid.reports.overview.methods import in_plain_words
from polymerid.reports.study.tables import IDENTITY, RECIPE, StudyTables
from polymerid.reports.study.terms import marked
from polymerid.reports.wording import listed, number

MOST_COLUMNS = 5


class ScoreTables:
    def __init__(self, study: StudyTables, config: Config) -> None:
        self._study, self._recipes = study, study["recipes"]
        self.recipes: list[tuple[str, str, Any]] = [
            (_marked_name(row), meaning_of(row, config), row) for row in self._recipes.itertuples()
        ]
        self.has = self._recipes.notna().any()
        self.any_flattered = self._recipes["flattered"].any()
        self.any_augmented = (self._recipes["augmentation"] != NO_AUGMENTATION).any()
        self.tests = dict(study["test_libraries"][["test_library", "notes"]].to_numpy())
        self.rivals = len(study["ranking"]) - 1
        # A level's first comparison is with the next best recipe.
        leads = study["comparisons"].drop_duplicates("noise").filter(regex="^(noise|difference)")
        self.winners: list[tuple[str, Any]] = [
            (recipe_name(*row[RECIPE]), row)
            for _, row in study["best"].merge(leads, how="left").iterrows()
        ]
        self.has_nested = study["best"]["nested_kappa"].notna().any()
        levels = study["best"]["noise"].tolist()
        step = math.ceil(len(levels) / MOST_COLUMNS)
        self._shown = [*levels[:-1:step], levels[-1]]
        self.level_names = list(map(study.level_name, self._shown))

    @property
    def certainty(self) -> str:
        """At which levels the best recipe under noise won, and whether its lead is significant."""
        verdicts: dict[str, list[str]] = {}
        kappas = self._study["ranking"][RECIPE][:1].merge(self._study["kappa"])["kappa"]
        for kappa, (_, best) in zip(kappas, self.winners, strict=True):
            if kappa < best.kappa:
                verdict = "another recipe scored higher"
            elif best.rivals_within_noise:
                verdict = "no recipe scored higher, but a rival may be as good"
            else:
                verdict = "it is clearly ahead of every rival"
            verdicts.setdefault(verdict, []).append(self._study.level_name(best.noise))
        text = "; at ".join(f"{listed(where)}, {verdict}" for verdict, where in verdicts.items())
        return f"At {text}." if self.rivals else ""

    @property
    def ranked(self) -> list[tuple[str, list[str]]]:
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
            rows.append((recipe_name(*recipe), kappas))
        return rows

    def transfer(self, test: str) -> list[tuple[str, list[str]]]:
        """Each recipe's mean kappa on a test library, and that at the least and the most noise."""
        table, rows = self._recipes[[*IDENTITY, "flattered"]].merge(self._study["transfer"]), []
        for _, cells in table[table["test_library"] == test].groupby(IDENTITY, sort=False):
            ends = list(cells.iloc[[0, -1]].itertuples())
            kappas = [number(cells["kappa"].mean()), *map(scored, ends)]
            rows.append((_marked_name(ends[0]), kappas))
        return rows


def name_of(row: Any) -> str:
    return recipe_name(row.model, row.transform, row.augmentation)


def meaning_of(row: Any, config: Config) -> str:
    """The recipe of a table's row, in plain words."""
    steps = [step_of(config, entry) for entry in config["model_steps"][row.model]]
    first = in_plain_words(transform_steps(config, row.transform)) or "the raw spectra"
    copies = "" if row.augmentation == NO_AUGMENTATION else ", trained with disturbed copies"
    return f"{first}, then {in_plain_words(steps)}{copies}"


def scored(row: Any, name: str = "kappa") -> str:
    """A score with its interval, if it has one."""
    value, low, high = (number(getattr(row, name + end)) for end in ("", "_low", "_high"))
    return value if low == "–" else f"{value} ({low} to {high})"


def _marked_name(row: Any) -> str:
    return marked(name_of(row), row.flattered)
