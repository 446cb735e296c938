"""The techniques that measure spectra. Each is described by one `Technique`."""

from polymerid.errors import InputError
from polymerid.techniques.infrared.technique import INFRARED
from polymerid.techniques.technique import Technique

__all__ = ["INFRARED", "TECHNIQUES", "Technique", "technique_named"]

TECHNIQUES = {technique.name: technique for technique in (INFRARED,)}


def technique_named(name: str) -> Technique:
    if name not in TECHNIQUES:
        raise InputError(f"There is no technique {name!r}, only: {', '.join(TECHNIQUES)}.")
    return TECHNIQUES[name]
