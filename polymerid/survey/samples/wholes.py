"""Gathering the rows of the sheets into samples, each with its fractions."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from polymerid.io.names import fold, name_key, simplify
from polymerid.survey.samples.cells import unit_spelling
from polymerid.survey.samples.headings import (
    AMOUNTS,
    describes_particles,
    names_sieves,
)
from polymerid.survey.samples.names import is_blank_name
from polymerid.survey.samples.namesakes import split_whole_sample
from polymerid.survey.samples.rows import Row, merged_cells
from polymerid.survey.samples.sample import Fraction, Sample, SamplesError
from polymerid.survey.samples.sieve_names import is_sieve_name

_ONE_NAME = (
    "If they are sieve fractions, give each its folder's name, and the same name in a column "
    "'fraction of'. If they lie in different folders, give each its path, or use --folders"
)
_ONE_AMOUNT = "Give each the whole sample's volume or mass, or give it once"


def gather_samples(rows: Sequence[Row]) -> list[Sample]:
    """The samples, in the sheet's order.

    A whole sample's own row is among its fractions, since some files may lie in no sieve.
    """
    batches: dict[str, str] = {}
    rows = [_with_first_spelling_of_batch(row, batches) for row in rows]
    wholes = {
        name_key(row.name): row.values["fraction of"] for row in rows if "fraction of" in row.values
    }
    samples = []
    for own in _grouped(rows, lambda row: name_key(wholes.get(name_key(row.name), row.name))):
        name = next(filter(None, (wholes.get(name_key(row.name)) for row in own)), "")
        if name:
            samples += [_sample(*whole, is_sieved=True) for whole in split_whole_sample(name, own)]
        else:
            samples.append(_sample(own[0].name, own, is_sieved=False))
    return samples


def _with_first_spelling_of_batch(row: Row, spellings: dict[str, str]) -> Row:
    if "batch" not in row.values:
        return row
    batch = spellings.setdefault(fold(row.values["batch"]), row.values["batch"])
    return row._replace(values={**row.values, "batch": batch})


def _sample(name: str, rows: list[Row], is_sieved: bool) -> Sample:
    own = [row for row in rows if name_key(row.name) == name_key(name)]
    fractions = []
    for same in _grouped(rows, lambda row: name_key(row.name)):
        _agreed(same, "fraction of", _ONE_NAME, key=name_key)
        _refuse_unclear_repeats(same)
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
    rows: Iterable[Row], role: str, advice: str, key: Callable[[Any], Any] = lambda value: value
) -> Any:
    """The one value that these rows give, or None if none does."""
    giving = [row for row in rows if role in row.values]
    for row in giving[1:]:
        if key(row.values[role]) != key(giving[0].values[role]):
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


def _refuse_unclear_repeats(rows: list[Row]) -> None:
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
    """A fraction with no share of its own may or may not have that of its whole sample."""
    for row in own:
        if row.values.get("share", 1) < 1 and "fraction of" not in row.values:
            raise SamplesError(
                f"{row.sheet}: {row.name} has a share analysed, and its fraction {fraction.name} "
                "has none. Give each fraction the share of it that was analysed, even if that is 1."
            )


def _grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return list(groups.values())
