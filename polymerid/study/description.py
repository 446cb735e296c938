"""Tables that describe a library and what the transforms do to it. None of them is a score."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

from polymerid.config import Config
from polymerid.models.fitting import fit_chain
from polymerid.models.recipes import Step, untuned
from polymerid.peaks import peak_heights
from polymerid.preprocessing import PCA, SNV, VectorScaling
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise
from polymerid.study.noise_draws import add_noise

BLOCK_ROWS = 1024
EXAMPLE_ROWS = 300  # The example only illustrates, so it uses a sample of a large library.


def library_tables(
    library: StudyLibrary, noises: list[Noise], settings: Config
) -> dict[str, pd.DataFrame]:
    """Every table of this module, by name. `settings` come from `description_settings`."""
    noises, seed = sorted(noises, key=lambda noise: noise.amplitude), settings["seed"]
    return principal_components(library, settings["components"]) | {
        "class_means": class_means(library),
        "near_duplicates": near_duplicates(library, settings["correlation"]),
        "example": example(library, settings["transforms"], noises, seed),
    }


def principal_components(library: StudyLibrary, count: int) -> dict[str, pd.DataFrame]:
    """The clean library's first `count` `eigenvalues`, and its first three `pca_scores`."""
    pca = PCA(variance=1, max_components=max(count, 3))
    scores = pca.fit_transform(library.absorbance)[:, :3]
    percent = 100 * pca.explained_variance_ratio_[:count]
    eigenvalues = {
        "component": np.arange(len(percent)) + 1,
        "eigenvalue": pca.explained_variance_[:count],
        "variance_percent": percent,
        "cumulative_percent": percent.cumsum(),
    }
    spectra = {"id": library.ids, "class": library.labels}
    columns = {f"pc{number}": column for number, column in enumerate(scores.T, start=1)}
    return {"eigenvalues": pd.DataFrame(eigenvalues), "pca_scores": pd.DataFrame(spectra | columns)}


def class_means(library: StudyLibrary) -> pd.DataFrame:
    tables = []
    for code, name in enumerate(library.classes):
        members = library.absorbance[library.codes == code]
        spread = members.std(axis=0, ddof=1 if len(members) > 1 else 0)
        columns = {"wavenumber": library.wavenumbers, "mean": members.mean(axis=0), "sd": spread}
        tables.append(pd.DataFrame({"class": name, "spectra": len(members)} | columns))
    return pd.concat(tables, ignore_index=True)


def near_duplicates(library: StudyLibrary, threshold: float) -> pd.DataFrame:
    """Spectra whose best correlated spectrum of another group reaches `threshold`.

    They are not copies, which share a group. They may be one sample measured twice, and then they
    make the scores too high.
    """
    unit = VectorScaling().fit_transform(SNV().fit_transform(library.absorbance))
    coarse = unit.astype(np.float32)
    nearest = np.empty(len(unit), dtype=int)
    for start in range(0, len(unit), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        correlations = coarse[block] @ coarse.T
        correlations[library.groups[block, None] == library.groups] = -np.inf
        nearest[block] = correlations.argmax(axis=1)
    pairs = np.unique(np.sort(np.column_stack([np.arange(len(unit)), nearest]), axis=1), axis=0)
    first, second = pairs.T
    labels = library.labels
    table = pd.DataFrame(
        {
            "id": library.ids[first],
            "class": labels[first],
            "other_id": library.ids[second],
            "other_class": labels[second],
            "correlation": [unit[a] @ unit[b] for a, b in pairs],
        }
    )
    close = table[table["correlation"] >= threshold]
    return close.sort_values("correlation", ascending=False, kind="stable")


def example(
    library: StudyLibrary, transforms: dict[str, list[Step]], noises: list[Noise], seed: int
) -> pd.DataFrame:
    """The spectrum of median peak height, under each noise level and transform."""
    by_height = np.argsort(peak_heights(library.absorbance), kind="stable")
    sample = library.training.rows(by_height[:: math.ceil(len(by_height) / EXAMPLE_ROWS)])
    middle = len(sample.codes) // 2
    label = library.classes[sample.codes[middle]]
    tables = []
    for noise in noises:
        noisy = sample._replace(values=add_noise(sample.values, noise, repeat=0))
        for name, steps in transforms.items():
            _, result = fit_chain(untuned(steps), noisy, seed)
            if result.wavenumbers is not None:
                identity = {"class": label, "transform": name, "noise": noise.level}
                curve = {"wavenumber": result.wavenumbers, "value": result.values[middle]}
                tables.append(pd.DataFrame(identity | curve))
    columns = ["class", "transform", "noise", "wavenumber", "value"]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)
