"""Why each spectrum got its verdict, and how to print a score so that it agrees with that."""

from __future__ import annotations

from itertools import count

import numpy as np
import pandas as pd

from polymerid.classes import UNKNOWN
from polymerid.flags import EMPTY_FILTER, MEANINGS, TAUGHT
from polymerid.techniques import TECHNIQUES

_TECHNIQUES = TECHNIQUES.values()
_VETOES = {veto.flag: veto.meaning for technique in _TECHNIQUES for veto in technique.vetoes}
_QUALITY = {
    flag: text for technique in _TECHNIQUES for flag, text in technique.quality_flags.items()
}
_HARMLESS = {flag for technique in _TECHNIQUES for flag in technique.harmless_flags}

EVERY_FLAG = _VETOES | _QUALITY | MEANINGS
ATTENTION_FLAGS = tuple(flag for flag in EVERY_FLAG if flag not in _HARMLESS)

# These set every candidate's score to 0. If a spectrum has several, the first is its reason.
_FORBIDDING = (EMPTY_FILTER, *_VETOES)
_LIKE_NONE = 0.25  # With a lower best score, a spectrum is like none of the classes.

REASONS = {
    "named": "Its score reaches the threshold.",
    "mixture": "It fits a mixture of two polymers, and each was judged with the other subtracted.",
    TAUGHT: EVERY_FLAG[TAUGHT],
    "despite_flag": "It is named in spite of its flag, which this class or your examples can have.",
    "under_threshold": "Its best score is under the threshold.",
    "like_none": "It is like none of the model's classes.",
    "taught_unknown": "Your own examples speak against the name that the original model gave it.",
    **{flag: f"{EVERY_FLAG[flag]} So no candidate has a score." for flag in _FORBIDDING},
    EMPTY_FILTER: EVERY_FLAG[EMPTY_FILTER],
}


def reasons(table: pd.DataFrame) -> np.ndarray:
    """For each row of identifications.csv, the key of REASONS that explains the model's answer.

    The verdict is taken from `polymer`, so a rounded score cannot contradict it.
    """
    is_named = table["polymer"].to_numpy() != UNKNOWN
    score = table["confidence"].to_numpy(float)
    has = _flag_masks(table["flags"])
    causes = {
        "mixture": is_named & (table["second_polymer"].fillna("").to_numpy() != ""),
        TAUGHT: is_named & has[TAUGHT],
        "despite_flag": is_named & np.any([has[flag] for flag in _FORBIDDING], axis=0),
        "named": is_named,
        **{flag: has[flag] & (score == 0) for flag in _FORBIDDING},
        "taught_unknown": has[TAUGHT] & (score < _LIKE_NONE),
        "like_none": score < _LIKE_NONE,
        "under_threshold": ~is_named,
    }
    return np.array(list(causes), object)[np.argmax(list(causes.values()), axis=0)]


def _flag_masks(flags: pd.Series) -> dict[str, np.ndarray]:
    which, distinct = pd.factorize(flags.fillna(""))
    listed = [text.split(";") for text in distinct]
    return {
        flag: np.array([flag in raised for raised in listed], bool)[which] for flag in EVERY_FLAG
    }


def threshold_text(threshold: float) -> str:
    """With all of its digits, and two decimals at least."""
    return np.format_float_positional(float(threshold), min_digits=2)


def score_texts(scores: np.ndarray, threshold: float) -> np.ndarray:
    """An array of scores as text, each visibly on its own side of the threshold.

    They have two decimals, or as many more as that takes: 0.8496 beside 0.85. Those near
    0 and 1 are "<0.01" and ">0.99". One that a flag withheld is a dash, as is a missing one.
    """
    scores = np.nan_to_num(np.asarray(scores, float))
    usual = np.array(["<0.01", *(f"0.{cents:02}" for cents in range(1, 100)), ">0.99"], object)
    cents = np.rint(scores.clip(0, 1) * 100)
    texts = np.where(scores > 0, usual[cents.astype(int)], "–")
    side = np.sign(scores - threshold)
    misleads = np.sign(cents / 100 - threshold) != side
    # "<0.01" and ">0.99" stand for a range, in which the threshold may lie.
    misleads[cents == 0], misleads[cents == 100] = 0 < threshold < 0.01, threshold > 0.99
    misleads &= scores > 0
    texts[misleads] = [_beside(score, threshold) for score in scores[misleads].tolist()]
    return texts


def _beside(score: float, threshold: float) -> str:
    texts = (f"{score:.{decimals}f}" for decimals in count(2))
    side = np.sign(score - threshold)
    return next(text for text in texts if np.sign(float(text) - threshold) == side)
