"""Which benchmark figures there are, with their titles and captions. Light to import."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from polymerid.files import write_text
from polymerid.tabular.declarations import Benchmark, Exhibit

FOLDER = "figures/benchmarks"

_WORDS = {
    "missing_values": ("Missing values", "The share of each column's cells that are missing."),
    "correlations": (
        "Correlations",
        "Pearson's correlation between the target and the predictors, over all rows. "
        "A category is shown as a dummy for each level.",
    ),
    "target_histogram": ("The target's values", "How many rows have each value of the target."),
    "fits": ("Fits: {models}", "Each model is fitted to all rows, and read at 201 points."),
    "refits": (
        "Refits of {models}",
        "20 refits to the same rows for each number of trees. More trees bring the fits together.",
    ),
    "tree": (
        "One tree of {models}",
        "The model's first tree, fitted to all rows. A row goes up where it meets the condition. "
        "A leaf gives its prediction and its number of rows.",
    ),
    "score_histogram": (
        "Spread of the scores of {models}",
        "The score of each repeat of {protocol}. The dashed line is their mean.",
    ),
    "tree_counts": (
        "Error against the number of trees",
        "The mean score of {models} over the repeats, with bars of two Monte Carlo standard "
        "errors. Every size is read from the first trees of one forest, on the same splits.",
    ),
    "tuning_grid": (
        "Tuning grid",
        "The cross-validated score of each grid point, on the training rows of {split}. "
        "The star is the winner.",
    ),
    "importances": (
        "Importances",
        "Each column's share of the fall in impurity in {models}, on the training rows of {split}.",
    ),
    "roc_curve": ("ROC curve", "The {models}, on the test rows of {split}."),
    "predictions": ("Predicted against observed", "The {models}, on the test rows of {split}."),
}


class Planned(NamedTuple):
    name: str
    kind: str
    title: str
    caption: str


class Group(NamedTuple):
    """The figures that one job draws."""

    heading: str
    entries: list[Planned]

    def stems(self, results: str) -> list[str]:
        return [f"{results}/{FOLDER}/{entry.name}" for entry in self.entries]

    def files(self, results: str) -> list[str]:
        return [f"{stem}.{end}" for stem in self.stems(results) for end in ("pdf", "png", "csv")]

    def listing(self) -> list[list[str]]:
        return [[entry.name, entry.title, entry.caption, self.heading] for entry in self.entries]


class Entry(NamedTuple):
    """A drawn figure. `stem` lacks only .png, .pdf or .csv."""

    stem: Path
    title: str
    caption: str
    group: str


class Contents(NamedTuple):
    """`notes` say what was left out, and how to get it."""

    figures: list[Entry]
    notes: list[str]


BOOTSTRAP = Group(
    "The bootstrap",
    [
        Planned(
            "bootstrap",
            "bootstrap",
            "The bootstrap settles",
            "The bootstrap's estimate of the variance of the plug-in variance, as resamples grow. "
            "The dashed line is its exact limit, from the sample's moments.",
        )
    ],
)


def overview_group(noise_kind: str, model: str, transform: str) -> Group:
    caption = (
        "The forest's kappa (R² for regression) at each noise level: the mean over the splits, "
        "with bars of one SD. For a table, the noise is uniform on ±(level / 500) × the training "
        f"SD of each numeric column; the spectra have the study's noise ({noise_kind}), and its "
        f"model {model} on the transform {transform}. "
        "Levels are only roughly comparable between spectra and tables."
    )
    title = "Spectra and tables under noise"
    return Group("Overview", [Planned("overview", "overview", title, caption)])


def figure_group(benchmark: Benchmark) -> Group:
    entries = [_planned(benchmark, name, figure) for name, figure in benchmark.figures.items()]
    return Group(benchmark.title, entries)


def _planned(benchmark: Benchmark, name: str, figure: Exhibit) -> Planned:
    protocol = figure.protocol or next(iter(benchmark.protocols))
    fixed = benchmark.protocols[protocol].test_rows
    words = {
        "models": " and ".join(figure.models).replace("_", " "),
        "protocol": protocol,
        "split": f"the {protocol.replace('_', ' ')}" if fixed else f"the first of {protocol}",
    }
    title, caption = (text.format(**words) for text in _WORDS[figure.kind])
    return Planned(f"{benchmark.name}/{name}", figure.kind, title, caption)


def write_contents(contents: str, figures: list[list[str]], notes: list[str]) -> None:
    listing = {"figures": figures, "notes": notes}
    write_text(json.dumps(listing, indent=1, ensure_ascii=False) + "\n", contents)


def read_contents(results: str | Path) -> Contents:
    """The benchmark figures of a finished run, the overview first."""
    listing = json.loads(Path(results, "benchmarks", "contents.json").read_text(encoding="utf-8"))
    figures = [Entry(Path(results, FOLDER, name), *rest) for name, *rest in listing["figures"]]
    return Contents(figures, listing["notes"])
