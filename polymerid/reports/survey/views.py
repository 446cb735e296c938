"""What the interface can ask of a result. The app serves these, and report.html holds them.

A view takes the results and texts, and gives data for `serialised`. A text that names nothing
raises `InputError`.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from typing import Any

from polymerid.classes import UNKNOWN
from polymerid.identification.class_names import LONG_NAMES, spelt_out
from polymerid.reports.survey import count_views, particle_views
from polymerid.reports.survey.colours import colours_of
from polymerid.reports.survey.packing import numbers, records, words
from polymerid.survey.counting.counts import MATERIALS
from polymerid.survey.decisions.spelling import EXCLUDED
from polymerid.survey.results import Results


def version_of(results: Results) -> str:
    """Changes with each run, after which an id may be another spectrum's, and with the samples."""
    samples = results.survey.samples
    checksums = [sheet.checksum for sheet in samples.sheets.sheets]
    return _digest(
        repr((results.folder, results.run.digest, checksums, list(samples.levels))).encode()
    )


def decisions(results: Results) -> dict[str, Any]:
    """All that a correction changes, but for the counts.

    `version` changes with the store, and `revision` with the corrections or the counting too.
    """
    corrections, version = results.corrections, version_of(results)
    applied, colours = corrections.applied, colours_of(results)
    return {
        "version": version,
        "revision": _digest(repr((version, results.counting)).encode(), *corrections.content),
        "rows": numbers(applied.index.to_numpy(int)),
        **{column: words(applied[column]) for column in ("polymer", "reviewer", "note")},
        "lost": records(corrections.lost),
        "missing": records(corrections.missing[["id", "polymer"]]),
        "headline": results.headline,
        "counting": results.counting._asdict(),
        "grouped_by": results.grouped_by,
        "names": [
            {
                "name": name,
                **_labels(name),
                "material": material,
                "colour": colours[name],
                "is_own": name not in {*results.model.materials, *LONG_NAMES, EXCLUDED},
            }
            for name, material in sorted(corrections.names.items(), key=_table_order)
        ],
    }


def _table_order(named: tuple[str, str]) -> tuple[int, str]:
    """Sort as the tables do, so that a legend reads as its bars do."""
    name, material = named
    return MATERIALS.index(material) if material in MATERIALS else len(MATERIALS), name


def _labels(name: str) -> dict[str, str]:
    """`short` is the abbreviation, of a name that has one."""
    label = name if name == UNKNOWN else spelt_out(name)
    return {"label": label, "short": name if label.endswith(f"({name})") else label}


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


VIEWS: dict[str, Callable[..., Any]] = {
    "decisions": decisions,
    "about": particle_views.about,
    "particles": particle_views.particles,
    "members": count_views.members,
    "counts": count_views.counts,
    "methods": count_views.methods_text,
    "spectrum": particle_views.spectrum,
    "reference": particle_views.reference,
    "map": particle_views.map_pixels,
}


def serialised(data: Any) -> bytes:
    """A view's answer as JSON, which is ASCII."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).encode()
