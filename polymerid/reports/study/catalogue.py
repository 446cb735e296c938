"""Every figure of a study: what it is drawn from, and its caption. The workflow plans from this."""

from typing import NamedTuple

LEAST_PERCENT_WRITTEN = 0.5  # In a confusion matrix.


class FigureEntry(NamedTuple):
    """One figure.

    Attributes:
        function: "module:name" in this package. It takes `StudyTables` and returns `Drawn`.
        tables: the study's tables that it reads.
        caption: the report fills in its {fields}.
    """

    function: str
    tables: tuple[str, ...]
    title: str
    caption: str


FIGURES = {
    "kappa_by_noise": FigureEntry(
        "by_noise:kappa",
        ("kappa",),
        "Kappa against noise",
        "Mean Cohen's kappa on the test spectra. Bars are {confidence} intervals. The levels are "
        "evenly spaced, so the noise axis is not to scale, and lines are shifted sideways to keep "
        "their bars apart. The methods define each model and transform.",
    ),
    "transfer": FigureEntry(
        "by_noise:transfer",
        ("transfer", "kappa"),
        "Kappa on other laboratories' spectra",
        "Each recipe was fitted on the whole library, and scored on the test library that is named "
        "above the panel. Bars are {confidence} intervals. The amplitudes are the library's: the "
        "test spectra got the same share of their own median peak height.",
    ),
    "kappa_heat_map": FigureEntry(
        "grids:kappa",
        ("kappa", "ranking"),
        "Kappa of every recipe",
        "Mean kappa, with recipes ranked by their mean over the noise levels. Each level's best "
        "is outlined.",
    ),
    "kappa_published": FigureEntry(
        "published:kappa",
        ("published", "kappa"),
        "Kappa beside the published values",
        "PCA and a random forest on each transform: this study's mean kappa with its {confidence} "
        "interval, between the value of Görgen (2019) on its left and the independent value on "
        "its right.",
    ),
    "confusion": FigureEntry(
        "grids:confusion",
        ("confusion", "ranking", "kappa"),
        "Confusion matrices",
        "What each class was taken for, in percent of its test spectra over all splits, by the "
        f"best recipe of each model shown. Cells under {LEAST_PERCENT_WRITTEN:g}% have no number.",
    ),
    "recall_by_class": FigureEntry(
        "grids:recall",
        ("recall", "ranking", "kappa"),
        "Recall by class",
        "The share of each class's test spectra that was named rightly over all splits, for the "
        "best recipe of each model shown. In brackets is the number of spectra.",
    ),
    "components": FigureEntry(
        "by_noise:components",
        ("kappa",),
        "Components kept against noise",
        "The mean number of principal components kept in a split. Noise spreads the variance over "
        "more of them, but there cannot be more than there are training spectra.",
    ),
    "example_spectrum": FigureEntry(
        "spectra:example",
        ("example",),
        "One spectrum under noise and each transform",
        "The library's spectrum of median peak height, of the class {example_class}. Each row is "
        "a transform, and its panels share the scale at the left. Scaling and derivatives change "
        "the unit, so heights are comparable only within a row. A masked range is flat.",
    ),
    "class_means": FigureEntry(
        "spectra:class_means",
        ("class_means",),
        "Class means",
        "Each class's mean spectrum without noise, with a band of one standard deviation. Each "
        "row has its own scale. In brackets is the number of spectra.",
    ),
    "scree": FigureEntry(
        "pca:scree",
        ("eigenvalues",),
        "Scree plot",
        "The variance explained by the principal components of the whole library, without noise "
        "or transform. This describes the library: the study fits its own PCA inside each split.",
    ),
    "pca_scores": FigureEntry(
        "pca:scores",
        ("pca_scores", "eigenvalues"),
        "Principal component scores",
        "The library's spectra, without noise or transform, on the first three principal "
        "components. In brackets is the share of the variance that each explains.",
    ),
    "importances": FigureEntry(
        "spectra:importances",
        ("importances",),
        "The wavenumbers that the forest relies on",
        "Impurity importance in a forest without PCA, fitted to {sample} at each noise level. "
        "Neighbouring wavenumbers share the credit, so they are summed in bins; each row sums to "
        "100%. The tallest separate peaks are named, in cm⁻¹. A masked range has none.",
    ),
}
