"""A classifier as a model's file holds it: plain arrays, one of which is its settings as JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter, ValidationError

from polymerid.errors import InputError
from polymerid.spectra import Spectra
from polymerid.techniques import Technique, technique_named
from polymerid.techniques.technique import Windows

Arrays = Mapping[str, np.ndarray]
Settings = dict[str, Any]
Value = TypeVar("Value")

_TEXTS = ("ids", "labels", "substances")  # The attributes of `Spectra` that a model keeps.


def checked_array(
    arrays: Arrays, name: str, kind: str, shape: tuple[int | None, ...] = ()
) -> np.ndarray:
    """The named array, if it has this kind of dtype and this shape (None is any length)."""
    if name not in arrays:
        raise InputError(f"the array {name!r} is missing")
    array = np.asarray(arrays[name])
    fits = all(wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=False))
    if array.dtype.kind != kind or array.ndim != len(shape) or not fits:
        raise InputError(f"the array {name!r} cannot be {array.dtype} of shape {array.shape}")
    return array


def as_setting(value: Any) -> Settings:
    """A dataclass as JSON holds it. Numbers become floats, so equal rules give equal text."""
    return json.loads(json.dumps(asdict(value)), parse_int=float)


def checked_setting(kind: type[Value], value: Any) -> Value:
    """A value from JSON as its own type, such as a dataclass."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{kind.__name__} {first['loc']}: {first['msg']}") from error


def settings_of(arrays: Arrays) -> Settings:
    return json.loads(str(checked_array(arrays, "settings", "U")))


def with_settings(arrays: Arrays, settings: Settings) -> dict[str, np.ndarray]:
    return {**arrays, "settings": np.array(json.dumps(settings))}


def technique_to_settings(technique: Technique) -> Settings:
    return {
        "technique": technique.name,
        "windows": as_setting(technique.windows),
        "vetoes": {veto.name: as_setting(veto) for veto in technique.vetoes},
    }


def technique_from_settings(settings: Settings) -> Technique:
    """The named technique, with the windows and the vetoes that the model was made with."""
    technique = technique_named(settings["technique"])
    kinds = {veto.name: type(veto) for veto in technique.vetoes}
    vetoes = [checked_setting(kinds[name], fields) for name, fields in settings["vetoes"].items()]
    windows = checked_setting(Windows, settings["windows"])
    return replace(technique, windows=windows, vetoes=tuple(vetoes))


def spectra_to_arrays(spectra: Spectra, prefix: str = "") -> dict[str, np.ndarray]:
    texts = {prefix + name: np.array(getattr(spectra, name), str) for name in _TEXTS}
    return {f"{prefix}absorbance": spectra.absorbance, **texts}


def spectra_from_arrays(arrays: Arrays, technique: Technique, prefix: str = "") -> Spectra:
    """Labelled spectra on the technique's grid."""
    axis = technique.grid.wavenumbers
    values = checked_array(arrays, f"{prefix}absorbance", "f", (None, len(axis))).astype(np.float32)
    texts = {name: checked_array(arrays, prefix + name, "U", (len(values),)) for name in _TEXTS}
    if np.isinf(values).any():
        raise InputError("the references are damaged")
    return Spectra(axis, values, **texts, technique=technique.name)
