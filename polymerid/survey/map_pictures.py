"""The pictures that a user has chosen for a map, in pictures/ of the results folder.

They change no count, so they are not in the log. They stay with the map through later runs.
"""

from __future__ import annotations

import hashlib
import json
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.io.checksums import is_same
from polymerid.maps.pictures import Picture
from polymerid.maps.tables import MAP_CHECKSUMS
from polymerid.storage.archives import opened_archive, write_member
from polymerid.storage.files import atomic_path

FOLDER = "pictures"

_FORMAT, _VERSION, _MANIFEST = "polymerid-pictures", 1, "pictures.json"


class MapPictures(NamedTuple):
    """The `photograph` that the user aligned, and what is `in_figure` under the outlines."""

    photograph: Picture | None = None
    in_figure: Picture | None = None


def read_pictures(folder: Path, about: pd.Series) -> MapPictures:
    """`about` is the map's row of `Particles.maps`. Another measurement has none."""
    path = _path(folder, about)
    if not path.exists():
        return MapPictures()
    remedy = f"Delete it, and choose the picture for {about['map']} again."
    with opened_archive(path, _MANIFEST, _FORMAT, _VERSION, remedy) as (_, manifest):
        if not is_same(about[MAP_CHECKSUMS].to_numpy(float), np.array(manifest["map_sums"])):
            return MapPictures()
        return MapPictures(*(fields and Picture(*fields) for fields in manifest["pictures"]))


def save_pictures(folder: Path, about: pd.Series, pictures: MapPictures) -> None:
    manifest = {"format": _FORMAT, "version": _VERSION, "pictures": pictures}
    manifest["map_sums"] = about[MAP_CHECKSUMS].tolist()
    with atomic_path(_path(folder, about)) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        write_member(archive, _MANIFEST, json.dumps(manifest))


def _path(folder: Path, about: pd.Series) -> Path:
    return folder / FOLDER / f"{hashlib.sha256(about['map'].encode()).hexdigest()[:16]}.polymerid"
