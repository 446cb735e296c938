"""Which benchmark figures there are, with their titles and captions. The workflow reads this."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from polymerid.reports.wording import listed, term
from polymerid.tabular.declarations import Benchmark

FOLDER = "figures/benchmarks"

_WORDS = {
    "missing_values": (
        "missing values",
        "The rows that lack a value, and their share of all rows. Complete columns are left out.",
    ),
    "correlations": (
        "correlations",
        "Pearson's correlation between the target and the predictors, over all rows. "
        "A level of a category counts as 1 where it applies and 0 elsewhere.",
    ),
    "target_histogram": ("the target's values", "How many rows have each value of the target."),
    "fits": ("fits of {models}", "Each line is a model fitted to all the observed rows."),
    "refits": (
        "refits of {models}",
        "Each line is another fit to the same rows (circles). More trees bring the fits together.",
    ),
    "tree": (
        "one tree of the {models}",
        "The first tree of a model fitted to all rows. A leaf gives its prediction and the number "
        "of rows that it was grown from.",
    ),
    "score_histogram": (
        "spread of the scores",
        "The score of each repeat of {protocol}. A dashed line marks the mean.",
    ),
    "tree_counts": (
        "score against the number of trees",
        "The mean over the repeats of {protocol}, with bars of two Monte Carlo standard errors. "
        "Every size is read from the first trees of one forest, on the same splits.",
    ),
    "tuning_grid": (
        "tuning grid",
        "The score of each combination of settings, cross-validated on the training rows of "
        "{split}. The star marks the one chosen.",
    ),
    "importances": (
        "importances",
        "Each predictor's share of the fall in impurity in the {models}, on the training rows of "
        "{split}.",
    ),
    "roc_curve": ("ROC curve", "The {models}, on the test rows of {split}."),
    "predictions": (
        "predictions of the {models}",
        "Predicted against observed, for the test rows of {split}.",
    ),
}


class Entry(NamedTuple):
    """A figure. `name` is its path in FOLDER, and `group` the report's section that shows it."""

    name: str
    title: str
    caption: str
    group: str


BOOTSTRAP = Entry(
    "bootstrap",
    "The bootstrap estimate against the number of resamples",
    "The estimated variance of the plug-in variance. The dashed line is its exact limit, "
    "from the sample's moments.",
    "bootstrap",
)


def overview_entry(noise_kind: str, model: str, transform: str) -> Entry:
    caption = (
        "The forest's score at each noise level: the mean over the splits, with bars of one SD. "
        "A table's noise is uniform, and scaled to the training SD of each numeric column. The "
        f"spectra have the study's own noise ({noise_kind}) and its recipe {model} on {transform}, "
        "so levels are only roughly comparable between spectra and tables."
    )
    return Entry("overview", "Spectra and tables under noise", caption, "overview")


def entries_of(benchmark: Benchmark) -> Iterator[Entry]:
    group = benchmark.name
    for name, figure in benchmark.figures.items():
        protocol = benchmark.protocols[figure.protocol]
        design = "cross-validation" if protocol.folds else "random splitting"
        split = "the first fold" if protocol.folds else "the first random split"
        if protocol.test_rows:
            design = split = f"the {term(figure.protocol)}"
        models = listed(term(benchmark.labels.get(model, model)) for model in figure.models)
        words = {"models": models, "protocol": design, "split": split}
        title, caption = (text.format(**words) for text in _WORDS[figure.kind])
        yield Entry(f"{group}/{name}", f"{benchmark.title}: {title}", caption, group)
