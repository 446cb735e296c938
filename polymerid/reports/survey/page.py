"""report.html: the interface with its views inside, so that it needs no other file."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polymerid.reports.survey import particle_views
from polymerid.reports.survey.shell import MODULES, render_shell
from polymerid.reports.survey.views import VIEWS, serialised
from polymerid.reports.wording import rounded
from polymerid.storage.files import write_text
from polymerid.survey.results import Results

MAX_ROWS = 250_000
MAX_SPECTRA = 10_000  # Each takes 3 kB.
MAX_REFERENCES = 5000  # Those of the spectra's candidates are held in any case.
MAX_MAPS = 200

_BLOCK_ROWS = 256  # The page reads a block of spectra when it first shows one of them.
_NATURAL_WAITS = 4  # Turns, while plastics and unknown particles are chosen.


class Held(NamedTuple):
    """A view in the page. `keys` are the values of its parameter that it answers, as JSON."""

    name: str
    keys: str
    text: str


def write_report(results: Results, path: Path) -> None:
    whole = ("decisions", "about", "members", "counts", "methods")
    views = {name: VIEWS[name](results) for name in whole}
    listed = _most_useful(results, results.found, MAX_ROWS)
    drawn = _most_useful(results, listed, MAX_SPECTRA)
    particles = particle_views.particle_columns(results, listed) | {"with_spectra": len(drawn)}
    held = [
        *(_held(name, data) for name, data in views.items()),
        _held("particles", particles),
        *_spectra(results, drawn),
        *(
            _held("map", VIEWS["map"](results, it["name"]), [it["name"]])
            for it in views["about"]["maps"][:MAX_MAPS]
        ),
    ]
    urls = {
        name: f"data:text/javascript;base64,{base64.b64encode(file.read_bytes()).decode()}"
        for name, file in MODULES.items()
    }
    template = "survey-report.html.j2"
    page = render_shell(urls, "report", template=template, held=held, rounded=rounded, **views)
    write_text(page, path)


def _held(name: str, data: Any, keys: list | None = None) -> Held:
    text = serialised(data).replace(b"<", rb"\u003c").decode()  # So no name can end the script.
    return Held(name, json.dumps(keys or [""]), text)


def _spectra(results: Results, rows: pd.DataFrame) -> Iterator[Held]:
    absorbance = results.spectra(rows).absorbance
    candidates = results.run.candidates(rows)
    for part in _blocks(len(rows)):
        block = particle_views.spectrum_block(
            results, rows.index[part], absorbance[part], candidates[part]
        )
        yield _held("spectrum", block, block["rows"])
    references = np.union1d(candidates, np.arange(min(len(results.references), MAX_REFERENCES)))
    for part in _blocks(len(references)):
        block = particle_views.reference_block(results, references[part])
        yield _held("reference", block, block["rows"])


def _blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK_ROWS) for start in range(0, count, _BLOCK_ROWS))


def _most_useful(results: Results, found: pd.DataFrame, most: int) -> pd.DataFrame:
    """The reviewed particles, the head of the queue, and then some of every polymer and sample."""
    if len(found) <= most:
        return found
    priorities = found.groupby(["sample", "polymer"], sort=False)["review_priority"]
    turn = priorities.rank(method="first", ascending=False).to_numpy() - 1
    turn = turn * np.where(found["material"] == "natural", _NATURAL_WAITS, 1)
    turn[np.argsort(-found["review_priority"].to_numpy(), kind="stable")[: most // 4]] = -1
    turn[found.index.isin(results.corrections.applied.index)] = -2
    return found.iloc[np.sort(np.lexsort([-found["review_priority"], turn])[:most])]
