"""Gathering the rows of the sheets into samples, each with its fractions."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from posixpath import basename
from typing import Any

from polymerid.io.names import fold, name_key, simplify
from polymerid.survey.samples.cells import unit_spelling
from polymerid.survey.samples.headings import (
    AMOUNTS,
    describes_particles,
    names_places,
    names_sieves,
)
from polymerid.survey.samples.names import is_blank_name
from polymerid.survey.samples.rows import Row, merged_cells
from polymerid.survey.samples.sample import Fraction, Sample, SamplesError
from polymerid.survey.samples.sieve_names import is_sieve_name, sieve_key, split_sieve

_ONE_NAME = (
    "If they are sieve fractions, give each its folder's name, and the same name in a column "
    "'fraction of'. If they lie in different folders, give each its path, or use --folders"
)
_ONE_AMOUNT = "Give each the whole sample's volume or mass, or give it once"


def gather_samples(rows: Sequence[Row]) -> list[Sample]:
    """In the sheet's order. A whole sample's own row is among its fractions, for loose files."""
    batches = {fold(row.values.get("batch", "")): row.values.get("batch") for row in rows[::-1]}
    rows = [_with_batch(row, batches) for row in rows]
    wholes = {
        name_key(row.name): row.values["fraction of"] for row in rows if "fraction of" in row.values
    }
    samples = []
    for own in _grouped(rows, lambda row: name_key(wholes.get(name_key(row.name), row.name))):
        name = next(filter(None, (wholes.get(name_key(row.name)) for row in own)), "")
        if name:
            samples += [_sample(*each, is_sieved=True) for each in _told_apart(name, own)]
        else:
            samples.append(_sample(own[0].name, own, is_sieved=False))
    return samples


def _with_batch(row: Row, spellings: dict[str, Any]) -> Row:
    batch = row.values.get("batch")
    return row._replace(values={**row.values, "batch": spellings[fold(batch)]}) if batch else row


def _sample(name: str, rows: list[Row], is_sieved: bool) -> Sample:
    own = [row for row in rows if name_key(row.name) == name_key(name)]
    fractions = []
    for same in _grouped(rows, lambda row: name_key(row.name)):
        _agreed(same, "fraction of", _ONE_NAME, spelt=name_key)
        _refuse_two_in_one(same)
        share, batch = (_agreed(same, role, _ONE_NAME) for role in ("share", "batch"))
        if share is None and same != own:
            _refuse_share_of_whole(own, same[0])
        columns = merged_cells([row.columns for row in same])
        fractions.append(Fraction(same[0].name, share or 1.0, columns, batch or ""))

    blank = _agreed(rows, "blank", _ONE_NAME)
    if blank is None:
        blank = is_blank_name(name) or all(is_blank_name(row.name) for row in rows)
    advice = f"Both are a 'fraction of' {name}. {_ONE_AMOUNT}" if is_sieved else _ONE_NAME
    amount, unit = _amount(rows, blank, advice)
    batch, columns = _agreed(own, "batch", _ONE_NAME), merged_cells([row.columns for row in own])
    return Sample(name, fractions, blank, amount, unit, batch or "", columns, is_sieved)


def _amount(rows: list[Row], is_blank: bool, advice: str) -> tuple[float, str]:
    typed_unit = next((row.values["unit"] for row in rows if "unit" in row.values), "")

    def with_unit(quantity: tuple[float, str]) -> tuple[float, str]:
        return quantity[0], quantity[1] or unit_spelling(typed_unit)

    for role in AMOUNTS:
        quantity = _agreed(rows, role, advice, with_unit)
        if quantity and quantity[0]:
            return quantity[0], with_unit(quantity)[1] or f"unit {role}"
        if quantity and not is_blank:
            row = next(row for row in rows if role in row.values)
            raise SamplesError(
                f"{row.sheet}: sample {row.name}: the {role} must be a number above 0."
            )
    return math.nan, ""


def _agreed(
    rows: Iterable[Row], role: str, advice: str, spelt: Callable[[Any], Any] = lambda value: value
) -> Any:
    """The one value that these rows give, or None if none does."""
    giving = [row for row in rows if role in row.values]
    for row in giving[1:]:
        if spelt(row.values[role]) != spelt(giving[0].values[role]):
            raise SamplesError(f"{_disagreement(giving[0], row, role)}. {advice}.")
    return giving[0].values[role] if giving else None


def _disagreement(one: Row, other: Row, role: str) -> str:
    source = {"share": "analysed", "blank": "type"}.get(role, role)
    (heading, text), (_, other_text) = (
        row.typed.get(role) or row.typed[source] for row in (one, other)
    )
    sheets = " and ".join(dict.fromkeys([one.sheet, other.sheet]))
    return (
        f"{sheets}: {one.place} and {other.place} under the headings disagree on {heading!r}: "
        f"{text!r} and {other_text!r}"
    )


def _refuse_two_in_one(rows: list[Row]) -> None:
    """Rows with one name may be replicates, or sieves, or two filters of one sample."""
    for one, other in pairwise(row for row in rows if row.columns):
        are_measured = all(row.values.keys() & AMOUNTS for row in (one, other))
        has_own_share = one.values.get("share", 1) != other.values.get("share", 1)
        for heading, cell in one.columns.items():
            cells = {simplify(cell), simplify(other.columns.get(heading, ""))} - {""}
            is_sieve = names_sieves(heading) or is_sieve_name(cell)
            is_doubtful = has_own_share if is_sieve else are_measured
            if len(cells) > 1 and is_doubtful and not describes_particles(heading):
                raise SamplesError(
                    f"{one.sheet}: {one.place} and {other.place} under the headings have one name, "
                    f"but differ in {heading!r}. {_ONE_NAME}. If they are one, keep one row."
                )


def _refuse_share_of_whole(own: list[Row], fraction: Row) -> None:
    for row in own:
        if row.values.get("share", 1) < 1 and "fraction of" not in row.values:
            raise SamplesError(
                f"{row.sheet}: {row.name} has a share analysed, and its fraction {fraction.name} "
                "has none. Give each fraction the share of it that was analysed, even if that is 1."
            )


def _told_apart(name: str, rows: list[Row]) -> list[tuple[str, list[Row]]]:
    """The samples that these rows, all a 'fraction of' one name, make up. Each with its name."""
    blanks, others = list[Row](), list[Row]()
    for row in rows:
        (blanks if row.values.get("blank", is_blank_name(row.name)) else others).append(row)
    # A blank may be listed with its sample. A tick in one of A/fine and A/coarse is for both.
    is_own_blank = any("blank" in row.values for row in others) or not (
        is_blank_name(name) or _is_one_tick(blanks, others)
    )
    if blanks and others and is_own_blank:
        return _told_apart(name, others) + _told_apart(name, blanks)

    labels = _labels(rows, names_places)
    if not labels and _has_repeated_sieves(rows, name):
        labels = _folders_or_dates(rows, name)
    if not labels:
        return [(name, rows)]
    parts: dict[str, tuple[str, list[Row]]] = {}
    for label, row in zip(labels, rows, strict=True):
        whole = label if name_key(basename(label)) == name_key(name) else f"{label}/{name}"
        whole, part = parts.setdefault(simplify(whole), (whole, []))
        part.append(row._replace(name=whole) if name_key(row.name) == name_key(name) else row)
    return [sample for whole, part in parts.values() for sample in _told_apart(whole, part)]


def _is_one_tick(ticked: list[Row], others: list[Row]) -> bool:
    starts = {name_key(_around(row) or row.name) for row in ticked + others}
    return len(starts) == 1 and not any(is_blank_name(row.name) for row in ticked)


def _labels(rows: list[Row], is_meant: Callable[[str], object]) -> list[str]:
    """Each row's cell in such a column, if they differ. An empty one goes with its folder."""
    cells = [
        next((cell for name, cell in row.columns.items() if is_meant(name)), "") for row in rows
    ]
    if len(set(map(simplify, cells)) - {""}) < 2:
        return []
    by_folder = defaultdict[str, set[str]](set)
    for row, cell in zip(rows, cells, strict=True):
        by_folder[_around(row)] |= {cell} - {""}
    for place, row in enumerate(rows):
        if not cells[place]:
            if len(by_folder[_around(row)]) != 1:
                raise _unclear_whole(row)
            [cells[place]] = by_folder[_around(row)]
    return cells


def _around(row: Row) -> str:
    """The folder of A/fine, or the start of A_fine and A_1."""
    return split_sieve(row.name)[0] or re.sub(r"[\W_]*[^\W_]*$", "", row.name)


def _has_repeated_sieves(rows: list[Row], whole: str) -> bool:
    sieves = {}
    for row in rows:
        typed = [cell for heading, cell in row.columns.items() if cell and names_sieves(heading)]
        sieves[name_key(row.name)] = sieve_key(typed[0] if typed else split_sieve(row.name)[1])
    sieves.pop(name_key(whole), None)
    return len(set(sieves.values())) < len(sieves)


def _folders_or_dates(rows: list[Row], whole: str) -> list[str]:
    """What tells apart samples with the same sieves. In one folder, they are filters of one."""
    fractions = [row for row in rows if name_key(row.name) != name_key(whole)]
    starts = {name_key(_around(row)) for row in fractions}
    is_in_folders = any("/" in name_key(row.name) for row in rows)
    dates = [] if is_in_folders else _labels(rows, lambda heading: "date" in heading.lower())
    if not dates and len(starts) == 1 and all(starts):
        return []
    labels = dates or [split_sieve(row.name)[0] for row in rows]
    measured = {
        label for label, row in zip(labels, rows, strict=True) if row.values.keys() & AMOUNTS
    }
    if not all(labels) or measured not in (set(), set(labels)):
        raise _unclear_whole(fractions[-1])
    return labels


def _unclear_whole(row: Row) -> SamplesError:
    return SamplesError(
        f"{row.sheet}: {row.place} under the headings shares its 'fraction of' with what seems "
        "to be another sample. Give each sample a name of its own there, or if they are one, "
        "give its rows one station and different fractions."
    )


def _grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return list(groups.values())
