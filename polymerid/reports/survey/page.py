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
_OTHERS_PER_NATURAL = 4  # When not all fit, a natural material gets this many times fewer places.


class EmbeddedView(NamedTuple):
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
    embedded = [
        *(_embed(name, data) for name, data in views.items()),
        _embed("particles", particles),
        *_spectra(results, drawn),
    ]
    for about in views["about"]["maps"][:MAX_MAPS]:
        embedded.append(_embed("map", VIEWS["map"](results, about["name"]), [about["name"]]))
    urls = {
        name: f"data:text/javascript;base64,{base64.b64encode(file.read_bytes()).decode()}"
        for name, file in MODULES.items()
    }
    context = {"embedded": embedded, "rounded": rounded, **views}
    write_text(render_shell(urls, "report", template="survey-report.html.j2", **context), path)


def _embed(name: str, data: Any, keys: list | None = None) -> EmbeddedView:
    text = serialised(data).replace(b"<", rb"\u003c").decode()  # So no name can end the script.
    return EmbeddedView(name, json.dumps(keys or [""]), text)


def _spectra(results: Results, rows: pd.DataFrame) -> Iterator[EmbeddedView]:
    absorbance = results.spectra(rows).absorbance
    candidates = results.run.candidates(rows)
    for part in _blocks(len(rows)):
        block = particle_views.spectrum_block(
            results, rows.index[part], absorbance[part], candidates[part]
        )
        yield _embed("spectrum", block, block["rows"])
    references = np.union1d(candidates, np.arange(min(len(results.references), MAX_REFERENCES)))
    for part in _blocks(len(references)):
        block = particle_views.reference_block(results, references[part])
        yield _embed("reference", block, block["rows"])


def _blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK_ROWS) for start in range(0, count, _BLOCK_ROWS))


def _most_useful(results: Results, found: pd.DataFrame, most: int) -> pd.DataFrame:
    """The reviewed particles, the head of the queue, and then some of every polymer and sample."""
    if len(found) <= most:
        return found
    # Each polymer of each sample takes turns to add its next particle. The lowest turns are kept.
    priorities = found.groupby(["sample", "polymer"], sort=False)["review_priority"]
    turn = priorities.rank(method="first", ascending=False).to_numpy() - 1
    turn = turn * np.where(found["material"] == "natural", _OTHERS_PER_NATURAL, 1)
    turn[np.argsort(-found["review_priority"].to_numpy(), kind="stable")[: most // 4]] = -1
    turn[found.index.isin(results.corrections.applied.index)] = -2
    return found.iloc[np.sort(np.lexsort([-found["review_priority"], turn])[:most])]
