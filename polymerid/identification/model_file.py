"""A model's file: a zip of model.json and .npy arrays, with no pickle."""

from __future__ import annotations

import json
import pkgutil
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from polymerid.errors import InputError
from polymerid.identification.migration import to_format_3
from polymerid.models.base import ReferenceClassifier
from polymerid.models.stored import settings_of, with_settings
from polymerid.storage.archives import (
    RefusalError,
    opened_archive,
    read_array,
    write_array,
    write_member,
)
from polymerid.storage.files import atomic_path

FORMAT = "polymerid-model"
FORMAT_VERSION = 3  # Raise it, and add a migration, when an older release would misread a new file.
MAX_UNPACKED_BYTES = 4 * 2**30

_MANIFEST = "model.json"
# As with a recipe's steps, only the one that a file names is imported.
_CLASSIFIERS = {
    "correlation": "polymerid.models.library_search:CorrelationClassifier",
    "network": "polymerid.models.network.classifier:NetworkClassifier",
    "taught": "polymerid.models.teaching:TaughtClassifier",
    "calibrated": "polymerid.models.calibrated:CalibratedClassifier",
}


def write_model_file(path: Path, record: dict[str, Any], classifier: ReferenceClassifier) -> None:
    arrays = classifier.to_arrays()
    if sum(array.nbytes for array in arrays.values()) > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES >> 30
        raise InputError(f"{path} would be over a model's limit of {limit} GB. Use fewer spectra.")
    settings = {"kind": classifier.kind, **settings_of(arrays)}
    del arrays["settings"]  # They go where a user can read them.
    manifest = {"format": FORMAT, "version": FORMAT_VERSION, **record, "classifier": settings}
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        write_member(archive, _MANIFEST, json.dumps(manifest, indent=2))
        for name, array in arrays.items():
            write_array(archive, name, array)


@contextmanager
def opened_model_file(
    path: Path, allow_steps: Collection[str]
) -> Iterator[tuple[dict[str, Any], ReferenceClassifier]]:
    """The manifest and the classifier. Damage found within the block is an `InputError` too."""
    remedy = "Copy it again, or make one with `polymerid train`."
    with opened_archive(path, _MANIFEST, FORMAT, FORMAT_VERSION, remedy) as (archive, manifest):
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES >> 30
            raise RefusalError(f"{path} unpacks to over {limit} GB, a model's limit.")
        if broken := archive.testzip():
            raise ValueError(f"{broken} fails its checksum")
        names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
        arrays = {name: read_array(archive, name) for name in names}
        if manifest["version"] < 3:
            manifest["classifier"], arrays = to_format_3(arrays)
        settings = manifest["classifier"]
        kind = pkgutil.resolve_name(_CLASSIFIERS[settings["kind"]])
        try:
            classifier = kind.from_arrays(with_settings(arrays, settings), allow_steps)
        except RefusalError as error:
            raise RefusalError(f"{path} {error}") from None
        yield manifest, classifier
