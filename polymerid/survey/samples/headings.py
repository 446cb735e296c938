"""What a heading of a sheet says that its column gives. All such words are here."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from polymerid.io import names

AMOUNTS = ("volume", "mass", "amount", "area")  # The first that a sample has is used.
MICROMETRES = {"nm": 1e-3, "μm": 1, "um": 1, "micron": 1, "microns": 1, "mm": 1e3, "cm": 1e4}

_UNIT = r"([mμucdk]?(l|g|m[23])|lit(re|er)s?|grams?|ha)( [dw] ?w)?"
_LENGTH = r"[μunmc]m|microns?"
_PERCENT = r"percent(age)?|pct"
_ANALYSED = r"analy[sz]ed|examined|scanned"
_SHARE = rf"share|fraction|(pro)?portion|sub ?sampled?|aliquot|split|{_ANALYSED}"
_PART = rf"\b({_SHARE}|{_PERCENT})\b"
_OF_SAMPLE = r"((of|in|the|total|sampled?|filtered|dry|wet|(sea)?water|sediment|soil|air) ?)*"
_SWEPT = r"\b(trawl(ed)?|tow(ed)?|swept|sampl(ed?|ing)|surveyed|quadrat|transect|haul)\b"
_NUMBER_OF = r"\b(particles?|items|n|no|nr|number|count)\b"
_SORTED = r"\b(sorted|picked|counted|found|isolated|extracted|collected|total|suspected|visual)\b"
_MEASURED = rf"\b({_ANALYSED}|measured|tested|sub ?sampled)\b"


def _made_of(*parts: str, also: str) -> str:
    """A heading that has each of these parts, in any order, and else only the words `also`."""
    return "".join(f"(?=.*{part})" for part in parts) + f"(({'|'.join(parts)}|{also}) ?)+"


# Whole headings, in lower case, with single spaces for punctuation.
_NAMING = {
    "sample": r"sample ?(id|name|no|nr|number|code|label)?",
    "member": r"file( ?name)?|path|spectrum( ?id)?|particle( ?id)?",
    "folder": r"(sub ?)?folder",
    "name": r"name|id",
    "place": r"(station|site)( ?id| name)?",
    "type": r"(sample ?)?(type|kind|role)",
    "batch": r"batch( ?(id|name|no|nr|number))?",
    "fraction of": r"(sieve |size )?fraction ?of",
    "sieve": rf"(sieve|size|mesh) fraction( name)?( {_LENGTH})?|fraction (name|{_LENGTH})|sieve",
}
# Likewise, but without their brackets and their unit.
_DESCRIBING = {
    "blank": r"(is ?(a )?)?blank( or not| sample| y(es)? no?)?",
    "analysed": _made_of(_NUMBER_OF, _MEASURED, also="of|total|by|with|μ|[μu]?ftir|ir|atr|raman"),
    "sorted": _made_of(_NUMBER_OF, _SORTED, also="of|in|sample|visually")
    + "|(n(o|umber)? (of )?)?particles",
    "share": _made_of(_PART, also="of|the|in|sample|filter|area"),
    "volume": rf"{_OF_SAMPLE}vol(ume)? ?{_OF_SAMPLE}",
    "mass": rf"{_OF_SAMPLE}(mass|weight) ?{_OF_SAMPLE}",
    "amount": r"(sample )?amount|volume (or )?mass",
    "area": _made_of("area", _SWEPT, also="of|the|in|total|surface|sea|water|beach|net"),
    "unit": r"((volume|mass|amount|area) )?units?",
}
_DIMENSION = r"dim(ension)?|axis|feret( diameter)?"
_SIZES = {
    "length": r"((max(imum)?|major|largest|longest) )?"
    r"(length|size|diameter|feret( diameter)?|dimension)( max)?"
    rf"|(max|major|longest) ({_DIMENSION})",
    "width": rf"width|breadth|(min|minor|shortest) ({_DIMENSION})|feret( diameter)? min",
}
_OF_PARTICLE = re.compile(r"(particle )?(shape|colou?r|morphology|notes?|comments?|remarks?)\b.*")
# Passing over a column that does give one of these would change the results.
SOUNDS_LIKE = {
    "blank": (r".*(blank|control)", "says which samples are blanks, call it 'blank'"),
    "share": (
        rf"(?!.*\b(size|mesh|by|on|date|method|particles|spectra)\b).*({_SHARE})",
        "is the share analysed, call it 'share'",
    ),
}
_KIND_OF_BLANK = (
    "field|lab(oratory)?|procedur(al|e)|process|method|air|water|milli ?q|mq|filter|reagent|net"
    "|equipment|instrument|extraction|trip|transport|sampling|control|qc|negative|contamination"
)
_BLANK_CELL = (
    rf"(({_KIND_OF_BLANK}) ?)*blanks?( ({_KIND_OF_BLANK}|sample|\w|\d+))*"
    r"|(negative|procedural|contamination|lab(oratory)?|field|air) control"
)
_PLACE = r"(sampling )?(station|stn?|site|location|locality|place)( ?(id|name|no|nr|number|code))?"


class Column(NamedTuple):
    """A heading, what it gives ("" for nothing known), and the unit that it names."""

    heading: str
    role: str
    unit: str = ""


@lru_cache(maxsize=4096)
def understand(heading: str) -> Column:
    text = plain_powers(heading)
    if role := _role(_NAMING, text):
        return Column(heading, role)
    bracket = re.search(r"[(\[]\s*(.*?)\s*[)\]]", text)
    rest, unit = (text.replace(bracket[0], " "), bracket[1]) if bracket else (text, "")
    if ending := re.search(rf" ({_UNIT})$", _words(rest)):
        rest = ending.string[: ending.start()]
        unit = "" if bracket else ending[1]  # Two units leave it open.
    role = _role(_DESCRIBING, rest)
    is_percent = re.search(f"%|{_PERCENT}", text.lower())
    if role in ("share", "analysed") and is_percent:
        return Column(heading, "share", "%")
    if role == "share":
        return Column(heading, "" if re.fullmatch(_UNIT, names.words(unit)) else role)
    return Column(heading, role, unit)


def plain_powers(text: str) -> str:
    """m³ and m^3 become m3, but 10³ and 10^3 stay a power."""
    text = re.sub(r"(?<=\d)(?=[⁻⁰¹²³⁴-⁹])", "^", text)
    return re.sub(r"(?<!\d)\^", "", unicodedata.normalize("NFKC", text))


def size_column(headings: Iterable[str], size: str = "length") -> Column | None:
    """The column of a particle's "length" or "width". One that is called so comes first."""
    form = rf"(sheet )?(particle )?({_SIZES[size]})( in)?( (?P<unit>{_LENGTH}))?"
    headings = sorted(headings, key=lambda heading: size not in heading.lower())
    if size == "width" and any("height" in heading.lower() for heading in headings):
        return None  # These two are the sides of a box around the particle.
    for heading in headings:
        if found := _match(form, heading):
            return Column(heading, size, found["unit"] or "")
    return None


@lru_cache(maxsize=4096)
def describes_particles(heading: str) -> bool:
    is_trait = _OF_PARTICLE.fullmatch(names.words(heading).removeprefix("sheet "))
    return bool(is_trait or any(size_column([heading], size) for size in _SIZES))


def names_sieves(heading: str) -> bool:
    """Whether a copied column holds sieves. A column `fraction` with shares is never copied."""
    return heading.lower() == "fraction" or understand(heading).role == "sieve"


def names_places(heading: str) -> bool:
    return bool(_match(_PLACE, heading))


def says_blank(cell: str) -> bool:
    """Whether a cell gives the role of a blank, as "Field blank" and "negative control" do."""
    return bool(_match(_BLANK_CELL, cell))


def _role(forms: dict[str, str], text: str) -> str:
    return next((role for role, form in forms.items() if _match(form, text)), "")


def _match(form: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(form, _words(text))


def _words(text: str) -> str:
    """SampleType is two words, but mL is one."""
    return names.words(re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text))
