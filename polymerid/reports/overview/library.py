"""One library's share of the report."""

from __future__ import annotations

import shlex
from pathlib import Path
from zipfile import is_zipfile

from polymerid.config import Config
from polymerid.reports.overview.answer import Answer
from polymerid.reports.overview.methods import library_paragraph
from polymerid.reports.overview.pictures import picture
from polymerid.reports.overview.scores import ScoreTables
from polymerid.reports.study.catalogue import FIGURES
from polymerid.reports.study.tables import RECIPE, StudyTables
from polymerid.reports.wording import counted, listed, number, percent

POOR_RECALL = 0.5


class LibrarySection:
    def __init__(self, results: Path, name: str, figures: list[str], config: Config) -> None:
        study = StudyTables(results / name, config["noise"]["kind"])
        self.name = name
        self.facts, self.level = study.facts, study.level_with_amplitude
        self.answer, self.scores = Answer(study, config), ScoreTables(study, config)
        model = results / name / "best.model"
        self.model = shlex.quote(f"{name}/best.model")
        self.no_model = "" if is_zipfile(model) else model.read_text(encoding="utf-8")
        self.methods = library_paragraph(study, config)
        self.published = study["published"]
        self.window = study["importances"]["width"].iloc[0]
        example = study["example"]["class"]
        words = {
            "confidence": percent(config["confidence"]),
            "example_class": example.iloc[0] if len(example) else "",
        }
        folder = results / "figures" / name
        self.pictures = {
            figure: picture(results, folder / figure, entry.title, entry.caption.format(**words))
            for figure, entry in FIGURES.items()
            if figure in figures
        }
        top = study["ranking"][RECIPE][:1].merge(study["recall"])
        recall = top.groupby("class")["recall"].mean()
        self._poorly_recalled = recall[recall < POOR_RECALL]
        self._near_duplicate_correlation = config["near_duplicate_correlation"]

    @property
    def notes(self) -> list[str]:
        sizes = self.facts["classes"]
        smallest = min(sizes, key=sizes.get)
        notes = [
            f"{self.facts['spectra']:,} spectra in {len(sizes)} classes. The smallest class, "
            f"{smallest}, has {sizes[smallest]:,}.",
            *self.facts["notes"],
        ]
        if len(self._poorly_recalled):
            poor = (f"{name} ({share:.2f})" for name, share in self._poorly_recalled.items())
            notes.append(
                f"The best recipe under noise has a mean recall under {POOR_RECALL} for "
                f"{listed(poor)}."
            )
        if pairs := self.facts["near_duplicates"]:
            notes.append(
                f"{counted(pairs, 'pair')} of near-duplicates (correlation at least "
                f"{self._near_duplicate_correlation:g}) may lie on both sides of a split, which "
                f"makes the scores too high. See {self.name}/near_duplicates.csv."
            )
        return notes

    @property
    def gaps(self) -> list[str]:
        """How far our kappa lies from the published and from the independent values."""
        sentences = []
        for source in ("published", "independent"):
            gaps = (self.published["kappa"] - self.published[source]).dropna()
            if len(gaps):
                sentences.append(
                    f"Over {counted(len(gaps), f'{source} value')}, this study's kappa differs by "
                    f"{number(gaps.abs().mean())} on average and {number(gaps.abs().max())} at "
                    f"most; the mean of ours minus theirs is {number(gaps.mean())}."
                )
        return sentences
