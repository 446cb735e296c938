"""What the names of a laboratory's folders and files say about them. All such words are here."""

from __future__ import annotations

import re
from functools import lru_cache

from polymerid.io.names import words

# Not Blankenese, a blanket, or a spectrum that is "blank corrected".
_BLANK = r"blanks?(?-i:(?![a-z]))(?![\W_]*(corr|subtr))"
_BLANK_WORD = re.compile(_BLANK, re.I)
# In blank2_07, 2 tells the blank and 07 the particle. In blank_07 there is only the particle.
_BLANK_PREFIX = re.compile(rf".*{_BLANK}([ _-]?(\d+|[a-z])(?=[ _-]\D*\d))?", re.I)
_AMONG_OTHERS = re.compile(
    r"(?<![a-z])(with(out)?|and|incl(uding)?|minus|no(?=.blank))(?![a-z])|[+&]", re.I
)
_FORMATS = (
    "csvs?|txt|text|ascii|xlsx?|excel|jcamp|opus|omnic|ftir"
    "|export(s|ed)?|converted|spectra|raw ?data|data|originals?"
)
# These may as well be the codes of stations, so they mean a format only with other evidence.
_ENDINGS = "tsv|dpt|asc|jdx|dx|spc|spa|sp|jws|ir"
_BACKUPS = r"back ?ups?|bak|copy( \d+)?|copies|kopie|copie|archived?"
_SIDE_MATTER = (
    r"photo(graph)?s?|fotos?|pic(ture)?s?|im(a?ge?s?)|bilder|screenshots?|figures?|plots?|docs?"
    "|documents?|notes?|protocols?|scripts?|reports?|results?|logs?|misc|old|raw|te?mp|new folder"
)
_NUMBERED = re.compile(r"\D{0,2}\d+|\w")
_DOUBTFUL = re.compile(r"(.* )?(controls?|ctrl|blk|blanco|blind\w*)( ?\d+)?")


def has_blank_word(name: str) -> bool:
    return bool(_BLANK_WORD.search(name.lower() if name.isupper() else name))


@lru_cache(maxsize=4096)
def is_blank_name(name: str) -> bool:
    """True of "blank 2" and "field blanks/May", but not of "survey with its blanks/river"."""
    *around, last = name.split("/")
    return has_blank_word(last) or any(map(_holds_only_blanks, around))


def _holds_only_blanks(folder: str) -> bool:
    named = [word for word in words(folder).split() if not word.isdigit()]
    return has_blank_word(folder) and len(named) <= 3 and not _AMONG_OTHERS.search(folder)


def is_one_of_several(folder: str) -> bool:
    """blanks/May and blank/2 are blanks of their own, but blank/fibres is a part of one."""
    *around, name = folder.split("/")
    return "blanks" in words("".join(around[-1:])).split() or bool(_NUMBERED.fullmatch(name))


def blank_prefix(name: str) -> str | None:
    """The blank that a file or spectrum is named after: S1_blank for S1_blank_3.csv."""
    if "blank" not in name.lower() or _AMONG_OTHERS.search(name):
        return None
    found = _BLANK_PREFIX.match(name.lower() if name.isupper() else name)
    return name[: found.end()] if found else None


def may_be_blank(name: str) -> bool:
    """True of "control", which is a blank in one laboratory and a clean site in another."""
    return bool(_DOUBTFUL.fullmatch(words(name)))


@lru_cache(maxsize=4096)
def is_format_folder(name: str, ending: str = "") -> bool:
    """Whether a name says only how spectra are kept: "csv", "OPUS files", "backup 2026".

    So does the `ending` that its files have, if that is one of spectra.
    """
    kind = rf"{_FORMATS}|({_BACKUPS})( \d+)*"
    if re.fullmatch(_ENDINGS, ending):
        kind += f"|{ending}"
    return bool(re.fullmatch(rf"({kind})( ({kind}|files?))*", words(name)))


@lru_cache(maxsize=4096)
def is_named_as_copy(name: str, formats: str = f"{_FORMATS}|{_ENDINGS}") -> bool:
    """True of "river - Copy", "river (2)", "river_csv", "backup" and any zip."""
    ending = re.search(rf"(^| )({formats}|{_BACKUPS}|old|raw|zip)( files?)?$", words(name))
    starting = re.match(rf"({_BACKUPS})\b", words(name))
    return bool(ending or starting or re.search(r"\(\d+\)$", name) or is_format_folder(name))


def is_side_folder(name: str) -> bool:
    """Whether a folder without spectra is named as something other than a sample: "photos"."""
    side = re.search(rf"(^| )({_SIDE_MATTER})( \d+)*$|^({_SIDE_MATTER})\b", words(name))
    return bool(side) or is_named_as_copy(name, _FORMATS)
