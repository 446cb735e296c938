"""The built-in models, which are trained once and cached."""

from __future__ import annotations

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from polymerid.datasets import registry
from polymerid.datasets.names import DEFAULT, BuiltIn
from polymerid.errors import DataUnavailableError, InputError
from polymerid.fingerprints import code_version, digest
from polymerid.identification.default_library import DEFAULT_DATASETS, default_library
from polymerid.identification.model import Model, read_model
from polymerid.storage.files import locked, sha256

_log = logging.getLogger(__name__)


def built_in_model(name: BuiltIn, method: str, train: Callable[..., Model]) -> Model:
    """When several runs start together, one trains the model and the others wait for it."""
    path = registry.cache_dir() / "models" / f"{name}-{method}-{_fingerprint()}.model"
    with suppress(OSError, InputError):  # Not there yet, or damaged.
        return read_model(path)
    waiting = "Another run is training the model. Waiting for it."
    with locked(path.with_suffix(".lock"), on_wait=lambda: _log.info(waiting)):
        with suppress(OSError, InputError):
            return read_model(path)
        return _train_and_cache(name, method, train, path)


def _train_and_cache(name: BuiltIn, method: str, train: Callable[..., Model], path: Path) -> Model:
    try:
        if name == DEFAULT:
            for dataset in DEFAULT_DATASETS:
                registry.locate(dataset)
    except DataUnavailableError as error:
        raise DataUnavailableError(
            f"The default model needs its library. {error} `--model simulated` needs no download, "
            "but is less accurate."
        ) from error
    _log.info("Training the %s model. This happens only once.", name)
    model = train(name, method=method, folds=0)
    try:
        model.save(path)
    except OSError as error:
        _log.warning("The model could not be cached (%s). POLYMERID_CACHE sets the folder.", error)
    return model


def _fingerprint() -> str:
    """Changes with the code, packages, class tables and pinned libraries that training uses."""
    # Following this package's imports would lead into the study, which no built-in model uses.
    own = sorted(map(sha256, Path(__file__).parent.glob("*.py")))
    used = code_version("polymerid.models.network.versions", default_library.__module__)
    return digest(own, used, *map(registry.checksum, DEFAULT_DATASETS))
