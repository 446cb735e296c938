"""The built-in models, which are trained once and cached."""

from __future__ import annotations

import logging
from contextlib import suppress

from polymerid import __version__
from polymerid.datasets import registry
from polymerid.datasets.names import DEFAULT, BuiltIn
from polymerid.errors import DataUnavailableError, InputError
from polymerid.fingerprints import digest
from polymerid.identification.labels import assign_materials
from polymerid.identification.libraries import default_records, gather
from polymerid.identification.methods import unfitted
from polymerid.identification.model import Model, read_model
from polymerid.models.base import ReferenceClassifier
from polymerid.storage.files import locked

# Raise this when a change to the training, or to our simulated spectra or class tables, changes the
# built-in models' answers. Users' cached models are then trained again. A test says when.
TRAINING_VERSION = 1

_log = logging.getLogger(__name__)


def built_in_model(name: BuiltIn, method: str) -> Model:
    """When several runs start together, one trains the model and the others wait for it."""
    classifier = unfitted(method)
    libraries = default_records(classifier.technique) if name == DEFAULT else []
    key = digest(libraries, classifier.settings(), TRAINING_VERSION)
    path = registry.cache_dir() / "models" / f"{name}-{method}-{key}.model"
    with suppress(OSError, InputError):  # Not there yet, or damaged.
        return read_model(path)
    waiting = "Another run is training the model. Waiting for it."
    with locked(path.with_suffix(".lock"), on_wait=lambda: _log.info(waiting)):
        with suppress(OSError, InputError):
            return read_model(path)
        model = train_built_in(name, classifier)
        try:
            model.save(path)
        except OSError as error:
            _log.warning(
                "The model could not be cached (%s). POLYMERID_CACHE sets the folder.", error
            )
        return model


def train_built_in(name: BuiltIn, classifier: ReferenceClassifier) -> Model:
    technique = classifier.technique
    try:
        library, records = gather({name: str(name)}, technique, technique.grid.wavenumbers)
    except DataUnavailableError as error:
        raise DataUnavailableError(
            f"The default model needs its library. {error} `--model simulated` needs no download, "
            "but is less accurate."
        ) from error
    _log.info("Training the %s model. This happens only once.", name)
    classifier.fit_library(library)
    materials = assign_materials(classifier.classes_.tolist())
    settings = {"method": classifier.method, "seed": 0, "folds": 0, "polymerid": __version__}
    return Model(str(name), classifier, records, materials, settings)
