"""The answer for each spectrum, as a table."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd

from polymerid.errors import InputError
from polymerid.identification.batches import gather
from polymerid.identification.layout import Layout
from polymerid.identification.loading import ModelSource, load_model
from polymerid.identification.matcher import Matcher, Matches
from polymerid.identification.model import Model
from polymerid.identification.survey import Survey
from polymerid.io import Failure, ReadOptions, iter_spectra
from polymerid.io.names import some_of
from polymerid.quality import assess, flag_text
from polymerid.spectra import Origin, Spectra

Paths = str | Path | Sequence[str | Path]

_log = logging.getLogger(__name__)


class Reader(Protocol):
    """Reads files, and keeps those that fail. The command line's also shows its progress."""

    failures: list[Failure]

    def batches(
        self, paths: Sequence[Path], options: ReadOptions, exclude: Sequence[Path]
    ) -> Iterator[Spectra]: ...

    def report(self, failure: Failure) -> None: ...


class LoggingReader:
    def __init__(self) -> None:
        self.failures: list[Failure] = []

    def batches(
        self, paths: Sequence[Path], options: ReadOptions, exclude: Sequence[Path]
    ) -> Iterator[Spectra]:
        return iter_spectra(paths, options, on_failure=self.report, exclude=exclude)

    def report(self, failure: Failure) -> None:
        self.failures.append(failure)
        _log.warning("Cannot use %s", failure)


def identify(
    spectra: Spectra | Paths,
    model: ModelSource = None,
    *,
    method: str | None = None,
    options: ReadOptions | None = None,
) -> pd.DataFrame:
    """Name the polymer of each spectrum: one row each, with the columns of identifications.csv.

    Args:
        spectra: Files, folders or zips, or `Spectra`. A file that cannot be read is logged as a
            warning and listed in the table's `attrs["refused"]`.
        model: A `Model`, its file, or "simulated". By default the default model.
        method: "correlation" for a plain search of the model's references.
        options: How to read the files, where they do not say.
    """
    if isinstance(spectra, Spectra):
        model = load_model(model, method)
        samples = [origin.folder for origin in origins_of(spectra)]
        return answer_table(spectra, assess(spectra), model.matcher.match(spectra), model, samples)

    survey, model, reader = Survey(Layout(spectra)), load_model(model, method), LoggingReader()
    parts = reader.batches(survey.layout.paths, options or ReadOptions(), survey.layout.exclude)
    tables = [
        answer_table(batch, flags, model.matcher.match(batch), model, survey.samples_of(batch))
        for batch, flags, _ in gather(parts)
    ]
    if not tables:
        raise nothing_read(survey.layout.paths, reader.failures)
    table = pd.concat(tables, ignore_index=True)
    table.attrs["refused"] = [str(failure) for failure in reader.failures]
    return table


def answer_table(
    spectra: Spectra,
    quality: dict[str, np.ndarray],
    matches: Matches,
    model: Model,
    samples: Sequence[str],
) -> pd.DataFrame:
    matcher, origins = model.matcher, origins_of(spectra)
    polymer = pd.Series(matches.polymer, dtype="str")
    columns = {
        "id": spectra.ids,
        "file": [origin.file for origin in origins],
        "sample": samples,
        "polymer": polymer,
        "material": polymer.map(model.material_of),
        "best_match": matches.best_match,
        "confidence": matches.confidence,
        "nearest_reference": reference_names(matcher)[matches.ranked_reference[:, 0]],
        "match_score": matches.match_score,
        "flags": flag_text(matches.flags | quality),
    }
    for rank, word in enumerate(("second", "third"), start=1):
        exists = rank < matches.ranked.shape[1]
        columns[f"{word}_match"] = matcher.classes[matches.ranked[:, rank]] if exists else ""
        columns[f"{word}_confidence"] = matches.ranked_probability[:, rank] if exists else np.nan
    pixels = np.full((len(spectra), 2), np.nan)
    if in_maps := [row for row, origin in enumerate(origins) if origin.pixel is not None]:
        pixels[in_maps] = [origins[row].pixel for row in in_maps]
    columns["pixel_x"], columns["pixel_y"] = (pd.array(axis, dtype="Int64") for axis in pixels.T)
    return pd.DataFrame(columns | {"model": model.name, "method": matcher.method})


def reference_names(matcher: Matcher) -> np.ndarray:
    """Each reference's substance, or its id where the library names nothing finer than a class."""
    references = matcher.references
    substances = np.asarray(references.substances)
    return np.where(
        (substances == "") | (substances == references.labels), references.ids, substances
    )


def origins_of(spectra: Spectra) -> Sequence[Origin]:
    return [Origin(file="")] * len(spectra) if spectra.origins is None else list(spectra.origins)


def nothing_read(paths: Sequence[Path], refused: Sequence[Failure]) -> InputError:
    first = f" {refused[0]}" if refused else ""
    return InputError(f"No spectrum could be read from {some_of(list(map(str, paths)), 3)}.{first}")
