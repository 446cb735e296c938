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
        ("kappa", "ranking"),
        "Kappa against noise",
        "Mean Cohen's kappa on the test spectra. Bars are {confidence} intervals, and a bold line "
        "is the best recipe under noise. The levels are evenly spaced, so the noise axis is not to "
        "scale, and lines are shifted sideways to keep their bars apart. The methods define each "
        "model and transform.",
    ),
    "disturbances": FigureEntry(
        "disturbed:disturbances",
        ("disturbances", "recipes"),
        "What breaks each recipe",
        "Mean kappa on the library's test spectra, clean and after a simulated disturbance at each "
        "severity. The paler a cell is than the clean one of its row, the more that disturbance "
        "hurts the recipe. The methods define the disturbances and their units.",
    ),
    "field_prediction": FigureEntry(
        "disturbed:field_prediction",
        ("transfer", "recipes"),
        "The field test against other laboratories' spectra",
        "Each point is a recipe: its mean kappa under the simulated disturbance field, and its "
        "kappa on the test library with the least noise. The field test ranks recipes, and does "
        "not forecast their kappa. Spearman's rank correlation is 1 if both give the same order. "
        "It is given for three or more recipes, without the flattered ones, which are hollow.",
    ),
    "transfer": FigureEntry(
        "by_noise:transfer",
        ("transfer", "kappa", "ranking", "recipes"),
        "Kappa on other laboratories' spectra",
        "Each recipe was fitted on the whole library, and scored on the test library that is named "
        "above the column. Bars are {confidence} intervals, and a bold line is the best recipe "
        "under noise inside the library. The amplitudes are the library's: the test spectra got "
        "the same share of their own median peak height.",
    ),
    "learning_curve": FigureEntry(
        "by_noise:learning_curve",
        ("learning_curve", "kappa", "ranking"),
        "Learning curve",
        "Mean kappa against the number of training spectra, with the least and the most noise. A "
        "line that still rises at its right end would gain from a larger library. Bars are "
        "{confidence} intervals, and lines are shifted sideways to keep them apart.",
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
        ("kappa", "ranking"),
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
        ("importances", "class_means"),
        "The bands that the saved recipe relies on",
        "The kappa that the recipe loses when the bands in one window of the test spectra are "
        "replaced by a straight line, below the mean of the classes' mean spectra. Each step is at "
        "the centre of a window, and windows overlap by half. The tallest separate peaks are "
        "named, in cm⁻¹. Masking a band costs little if others tell the same, and a small "
        "step, up or down, may be chance.",
    ),
}
