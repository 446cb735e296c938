"""The names of samples, on the pages and in the figures."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from polymerid.reports.wording import short

_LONGEST_LABEL = 46


def sample_names(table: pd.DataFrame) -> pd.Series:
    """A blank is marked as one, unless its name says so."""
    needs_mark = table["blank"] & ~table["sample"].str.contains("blank", case=False)
    return table["sample"].mask(needs_mark, table["sample"] + " (blank)")


def distinct_labels(names: Sequence[str]) -> list[str]:
    """Labels that are short enough for a figure, and still differ from each other."""
    names = [" ".join(name.split()) for name in names]
    shortened = {name: name for name in names if len(name) > _LONGEST_LABEL}
    for word in _shared_words(names):
        # The whole word, with any ellipsis beside it.
        pattern = re.compile(rf"(…[\W_]*)?(?<![^\W_]){word}(?![^\W_])([\W_]*…)?")
        if any(len(text) > _LONGEST_LABEL and pattern.search(text) for text in shortened.values()):
            shorter = {name: pattern.sub("…", text) for name, text in shortened.items()}
            if len(set(shorter.values())) == len(shorter):
                shortened = shorter
    labels = [short(shortened.get(name, name), _LONGEST_LABEL) for name in names]
    uses = Counter(labels)
    return [
        label if uses[label] == 1 else f"{label} [{row}]" for row, label in enumerate(labels, 1)
    ]


def _shared_words(names: Sequence[str]) -> list[str]:
    """The words that several names have, in the order in which they can best be left out."""
    split = [re.findall(r"[^\W_]+", name) for name in names]
    uses = Counter(word for words in split for word in dict.fromkeys(words))
    # "station" says what the number after it is, so it goes last.
    pairs = (pair for words in split for pair in pairwise(words))
    leading = {word for word, after in pairs if uses[after] < uses[word]}
    shared = (word for word in uses if uses[word] > 1 and len(word) > 2)
    return sorted(shared, key=lambda word: (-uses[word], word in leading))
