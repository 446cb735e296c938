"""The names of sieves, such as "300um", "0.3-1 mm" and "fine", in folders and in sheets."""

from __future__ import annotations

import math
import re

from polymerid.io.names import fold, natural_order
from polymerid.survey.samples.headings import MICROMETRES

_FINEST_MESH = 10  # µm. A smaller number without a unit is in mm.
_UNIT = "|".join(MICROMETRES)
_NUMBER = r"\d*[.,]?\d+"
_SIZE = re.compile(rf"({_NUMBER})(?=.*?({_UNIT})|)")
_SIEVE = (
    rf"fine|medium|mid|coarse|small|large|[<>≤≥]? ?({_NUMBER} ?({_UNIT})? ?[-–] ?)?{_NUMBER}"
    rf"[ _]?({_UNIT})|[<>≤≥] ?{_NUMBER}|[1-9]\d[05]|[1-5]000|[2-9]0|63|125|333|315|355"
)


def is_sieve_name(name: str) -> bool:
    """Small numbers are not, since they may count replicates."""
    return bool(re.fullmatch(_SIEVE, fold(name)))


def split_sieve(name: str) -> tuple[str, str]:
    """A and fine, for A/fine or A_fine."""
    found = re.fullmatch(rf"(.+?)[/\\_ -]({_SIEVE})", name.replace("µ", "μ"), re.I)
    start, _, end = name.replace("\\", "/").rpartition("/")
    return (found[1], found[2]) if found and not start else (start, end)


def sieve_key(sieve: str) -> str:
    """Equal for "300 µm", "300um", "300" and "0.3 mm"."""
    in_micrometres = _SIZE.sub(lambda size: f"{_micrometres(size):g}", fold(sieve))
    return re.sub(rf"(?<=\d)[ _]?({_UNIT})| ", "", in_micrometres).replace("–", "-")


def sieve_order(sieve: str) -> tuple[float, bool, list[str]]:
    """By size: <300 µm, 300 µm, 0.5-1 mm, >5 mm. Words such as "fine" come last."""
    size = _SIZE.search(fold(sieve))
    is_below = re.match(r"<|≤|under|below|lt", fold(sieve))
    return _micrometres(size) if size else math.inf, not is_below, natural_order(sieve)


def _micrometres(size: re.Match[str]) -> float:
    number = float(size[1].replace(",", "."))
    return number * MICROMETRES[size[2] or ("mm" if number < _FINEST_MESH else "um")]
