"""The ids and polymers of corrections as people type them. A row's label is its line, if over 0."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from posixpath import basename

import numpy as np
import pandas as pd

from polymerid.classes import CLASSES, UNKNOWN
from polymerid.errors import InputError
from polymerid.identification.class_names import ALSO_CALLED, LONG_NAMES, spelt_out
from polymerid.identification.labels import assign_materials
from polymerid.io.names import fold, name_key, simplify
from polymerid.survey.decisions.index import LOST, ParticleIndex

EXCLUDED = "excluded"

_OURS = assign_materials(CLASSES) | {UNKNOWN: UNKNOWN, EXCLUDED: EXCLUDED}
# A file's word is only answered with a suggestion, as some of these can mean two classes.
OTHER_NAMES = ALSO_CALLED | {EXCLUDED: ("delete", "remove", "ignore")}
_NUMBER = re.compile(r"\d{1,15}([.,]\d+)?([eE][-+]?\d{1,2})?")
_MOST_COMPARED = 300  # Ids. difflib is slow, so a quicker measure chooses these first.


def allowed_names(
    materials: Mapping[str, str], log: pd.DataFrame, typed: pd.DataFrame
) -> dict[str, str]:
    """The material of each name: the model's, ours, any used before, and any that is declared."""
    used = log[log["polymer"] != ""].drop_duplicates(["polymer", "material"])
    own = list(zip(used["polymer"], used["material"], strict=True))
    declared = typed[(typed["polymer"] != "") & (typed["counts as"] != "")]
    for line, name, kind in declared[["polymer", "counts as"]].itertuples():
        if fold(kind) not in ("plastic", "natural"):
            raise _fault(line, f"'counts as' must be plastic or natural, not {kind!r}.")
        own.append((name, fold(kind)))
    by_spelling = {fold(pair[0]): pair for pair in (*own, *_OURS.items(), *materials.items())}
    return dict(materials) | dict(by_spelling.values())


def with_own_names_declared(
    entries: pd.DataFrame, names: Mapping[str, str], materials: Mapping[str, str]
) -> pd.DataFrame:
    """With 'counts as' beside each name of one's own, so that the rows hold without the log."""
    own = {name: kind for name, kind in names.items() if name not in (*materials, *_OURS)}
    return entries.assign(**{"counts as": [own.get(name, "") for name in entries["polymer"]]})


def spelt_polymers(typed: pd.Series, names: Iterable[str]) -> pd.Series:
    """Each as one of `names`, whatever its case and spaces, and even if it was spelt out."""
    names = list(names)
    found = {name: name for name in ("", *names)}
    spellings = {simplify(form(name)): name for form in (spelt_out, _long, str) for name in names}
    for line, name in typed[~typed.isin(found)].drop_duplicates().items():
        key = simplify(name)
        if key not in spellings:
            nearest = nearest_name(key, spellings, OTHER_NAMES)
            raise _fault(
                line,
                f"{name!r} is not a known polymer. Did you mean {nearest!r}? For a name of "
                "your own, write plastic or natural beside it in a column 'counts as'.",
            )
        found[name] = spellings[key]
    return typed.map(found).astype("str")


def nearest_name(typed: str, spellings: Mapping[str, str], classes: Iterable[str]) -> str:
    """The name that was probably meant: by its spelling, or by a common word for a class."""
    hints = {simplify(word): name for name in classes for word in OTHER_NAMES.get(name, ())}
    hints |= spellings
    return hints[get_close_matches(typed, hints, n=1, cutoff=0)[0]]


def spelt_ids(
    typed: pd.Series,
    index: ParticleIndex,
    earlier: Iterable[str] = (),
    allows_new_ids: bool = False,
) -> pd.Series:
    """Each as an id of the run or an `earlier` one. Any other is refused, or else emptied."""
    odd = typed[index.rows_of(typed) == LOST].astype(object)
    odd = odd[~odd.isin(list(earlier))]
    if odd.empty:
        return typed
    known = pd.Series(list(dict.fromkeys([*index.ids, *earlier])), dtype=object)
    known.index = known.map(spreadsheet_key)
    spellings = known[~known.index.duplicated(keep=False)].to_dict()
    spellings |= {
        name_key(f"{file}#{name}"): name for file, name in zip(index.files, index.ids, strict=True)
    }
    spelt = typed.copy()
    spelt[odd.index] = [spellings.get(spreadsheet_key(name), "") for name in odd]
    unknown = odd[spelt[odd.index] == ""]
    if len(unknown) and not allows_new_ids:
        line, name = next(iter(unknown.items()))
        more = f" {len(unknown) - 1:,} more ids are not known either." if len(unknown) > 1 else ""
        fault = f"no particle has the id {name!r}. Did you mean {_nearest_id(name, known)!r}?"
        raise _fault(line, (fault if name else "it has a polymer but no id.") + more)
    return spelt


def spreadsheet_key(name: str) -> str:
    """Equal for ids that a spreadsheet would save alike, such as 1.10 and 1.1, or 007 and 7."""
    key = name_key(name)
    return f"{float(key.replace(',', '.')):.15g}" if _NUMBER.fullmatch(key) else key


def may_be_rounded(ids: pd.Series) -> bool:
    """False if one of a file's ids shows that no spreadsheet has saved it."""
    return not any(map(_would_be_rounded, ids.tolist()))


def _would_be_rounded(name: str) -> bool:
    return bool(_NUMBER.fullmatch(name)) and name != spreadsheet_key(name)


def refuse_rounded_ids(new: pd.Series, every: pd.Series, index: ParticleIndex) -> None:
    """A new row for 1.1 may have been typed for 1.10."""
    numbers = new[[bool(_NUMBER.fullmatch(name)) for name in new]]
    if numbers.empty or not may_be_rounded(every):
        return
    others = {
        spreadsheet_key(name): row for row, name in enumerate(index.ids) if _would_be_rounded(name)
    }
    for (line, name), row in zip(numbers.items(), index.rows_of(numbers), strict=True):
        if name in others and row != LOST:
            one, other = (
                f"{index.files[place]}#{index.ids[place]}" for place in (row, others[name])
            )
            raise _fault(
                line,
                f"{name!r} may be the id {index.ids[others[name]]!r}, as a spreadsheet saves it. "
                f"Write {one} or {other} in its place.",
            )


def _nearest_id(typed: str, known: pd.Series) -> str:
    """`known` are the ids by their keys. One with the same file name is preferred."""
    key, keys = name_key(typed)[:300], known.index.astype("str")
    same_file = known[keys.str.endswith(f"/{basename(key)}") | (keys == basename(key))]
    if len(same_file):
        known, keys = same_file, same_file.index.astype("str")
    pieces = {key[start : start + 3] for start in range(0, len(key), 1 + len(key) // 40)}
    shared = sum((keys.str.contains(piece, regex=False) for piece in pieces), np.zeros(len(keys)))
    likeliest = dict(known.take(np.argsort(-shared, kind="stable")[:_MOST_COMPARED]).items())
    return next((likeliest[near] for near in get_close_matches(key, likeliest, n=1, cutoff=0)), "")


def _long(name: str) -> str:
    return LONG_NAMES.get(name, name)


def _fault(line: int, cause: str) -> InputError:
    return InputError(f"line {line}: {cause}" if line > 0 else cause[0].upper() + cause[1:])
