"""The words and symbols by which files name their units."""

from __future__ import annotations

import re
from functools import lru_cache

FINAL = "absorbance as is"  # Declares values that need no trimming, checking or converting.
RATIOS = {"transmittance": "%T", "reflectance": "%R"}
NOT_SPECTRA = {
    "interferogram": "it is an interferogram, not a spectrum; export the processed spectrum",
    "single beam": (
        "it is a background or single beam spectrum, not a sample's ratio to a background; "
        "export absorbance or transmittance"
    ),
    "Raman": "it is a Raman spectrum, not an infrared one",
}
COUNTS_FROM = 200  # Above any absorbance, and any percentage.
NO_UNIT = "its values of {:.5g} to {:.5g} are neither absorbance nor transmittance"
UV_VIS = "it seems to be a UV-Vis spectrum, not an infrared one"
DERIVATIVE = (
    "it seems to be a derivative, not a spectrum; export absorbance or transmittance, in Open "
    "Specy with the derivative turned off (to read it as it is, give --unit absorbance)"
)

_WORDS = {
    FINAL: FINAL,
    "interferogram": r"interferogram|detector signal",
    "single beam": r"single ?(beam|channel)|^background( spectrum)?$|^egy$",
    "Raman": r"^raman( ?[(\[/].*)?$|raman[ .-]?(shift|intens|spe[ck]tr|count|signal|verschieb|cm)"
    r"|\brel(\.|ative)? ?(1/cm|cm-1|wavenumber)|拉曼|ラマン",
    "absorbance": r"absorbanc|absorbanz|extinktion|\blog ?(10)? ?\(? ?(1 ?/ ?[rt]|inverse)|kubelka"
    r"|^atr( units?)?$|photoacoustic|吸光度",
    "%T": r"% ?t(\b|rans)|\bt ?[(\[]?%|percent ?trans|\btransm\w* ?[/(\[]? ?(in )?%",
    "%R": r"% ?r(\b|efl)|\br ?[(\[]?%|percent ?refl|\brefle\w* ?[/(\[]? ?(in )?%",
    "transmittance": r"transmitt?anc|^transmission$|透過率|透过率",
    "reflectance": r"(?<!total )reflectanc|^refle(ct|x)ion$",
}
_PATTERNS = {unit: re.compile(words) for unit, words in _WORDS.items()}
# In capitals, ABS is a polymer.
_SYMBOLS = {"A": "absorbance", "Abs": "absorbance", "abs": "absorbance", "AU": "absorbance"}
_SYMBOLS |= {"T": "transmittance", "R": "reflectance"}
_AXIS_PATTERNS = {
    "cm-1": re.compile(
        r"cm ?\^?[({]?[-−–⁻] ?[1¹]|/ ?cm\b|wave ?n(um|o\b)|^w[nv]n?$"
        r"|wellenzahl|nombre d.onde|波[数數]"
    ),
    "um": re.compile(r"(?<![a-z])[uμ]m\b|micron|micromet"),
    "nm": re.compile(r"(?<![a-z])nm\b|nanomet"),
}
_AMOUNT = re.compile(r"(?<![\w-])[\d.,]+ ?(cm|[uμ]m|nm)\S*")  # Such as a size or a resolution.


def seems(kind: str) -> str:
    """The message of `NOT_SPECTRA`, worded as a guess, for a file that does not declare it."""
    return NOT_SPECTRA[kind].replace("it is", "it seems to be", 1)


def parse_unit(text: str) -> str | None:
    """The quantity that `text` names in words: absorbance, one of `RATIOS` or of `NOT_SPECTRA`."""
    text = text.casefold().replace("_", " ").strip()
    return next((unit for unit, pattern in _PATTERNS.items() if pattern.search(text)), None)


@lru_cache(maxsize=256)
def parse_unit_or_symbol(text: str) -> str | None:
    """As `parse_unit`, where `text` is known to be a unit and not, say, sample A."""
    return _SYMBOLS.get(text.strip(" .()[]")) or parse_unit(text)


def parse_axis_unit(text: str) -> str | None:
    text = _AMOUNT.sub("", text.casefold().replace("_", " ").strip())
    found = [unit for unit, pattern in _AXIS_PATTERNS.items() if pattern.search(text)]
    return found[-1] if found else None
