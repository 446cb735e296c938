"""Users' class names: their spelling, and what kind of material each stands for."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from types import MappingProxyType

import numpy as np

from polymerid.classes import NATURAL, PLASTICS
from polymerid.errors import InputError
from polymerid.io.names import fold

# Whole names, in lower case, that libraries commonly use in place of polymerid's own.
_POLYOLEFINS = re.compile(r"pp|(hd|ld|lld)?pe|pe (hd|ld|lld)|poly ?(ethylene|propylene)")
_COMMON_NAMES = {
    "plastic": re.compile(
        r"(hd|ld|lld)pe|pe (hd|ld|lld)|[ex]ps|pes|pbt|pu|pva|san|epdm|pdms|acrylic|(pa|nylon)[\d ]*"
        r"|poly ?(ethylene( terephthalate)?|propylene|styrene|ester|amide|carbonate|urethane"
        r"|vinyl ?chloride)"
    ),
    "natural": re.compile(r"cotton|linen|flax|hemp|jute|wood|paper|wool|silk|fur|hair|algae"),
}


def is_polyolefin(name: str) -> bool:
    """Whether a class is PE or PP, by any of their common names."""
    return bool(_POLYOLEFINS.fullmatch(_words(name)))


def respell(labels: Iterable[str], known: Iterable[str]) -> np.ndarray:
    """Spell each label as in `known`, or as at its first use, where only case or spaces differ."""
    spellings = {fold(name): str(name) for name in known}
    return np.array([spellings.setdefault(fold(label), label) for label in labels], dtype=object)


def assign_materials(
    classes: Collection[str],
    plastic: Iterable[str] = (),
    natural: Iterable[str] = (),
    known: Mapping[str, str] = MappingProxyType({}),
) -> dict[str, str]:
    """Each class's material: as the user says, or else as in `known`, or else by its name."""
    materials = {name: known.get(name) or _material_by_name(name) for name in classes}
    said = {"plastic": respell(plastic, classes), "natural": respell(natural, classes)}
    if both := set(said["plastic"]) & set(said["natural"]):
        raise InputError(f"{min(both)} cannot be both plastic and natural.")
    for material, names in said.items():
        if absent := set(names) - set(classes):
            raise InputError(f"There is no class {min(absent)!r}, only: {', '.join(classes)}.")
        materials |= dict.fromkeys(names, material)
    return materials


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name.lower())


def _material_by_name(name: str) -> str:
    if name.upper() in PLASTICS | NATURAL:
        return "plastic" if name.upper() in PLASTICS else "natural"
    words = _words(name)
    return next(
        (kind for kind, names in _COMMON_NAMES.items() if names.fullmatch(words)), "unassigned"
    )
