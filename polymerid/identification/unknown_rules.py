"""Sentences for the rules, other than the threshold, by which a model leaves a spectrum unknown.

A method version's rules never change, so their figures are written out.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from polymerid.classes import CLASSES, NATURAL, OTHERS
from polymerid.identification.model import Model
from polymerid.identification.teaching import TaughtMatcher
from polymerid.models.network.classifier import NetworkClassifier
from polymerid.models.search import CorrelationSearch


def is_scored_by_r(model: Model) -> bool:
    """True for a correlation search, and for a recipe with too few samples to calibrate it."""
    classifier = model.matcher.classifier
    calibration = getattr(classifier, "calibration", None)
    return isinstance(classifier, CorrelationSearch) or bool(
        calibration and not len(calibration.weights)
    )


def unknown_rules(model: Model) -> list[str]:
    """What lowers the score, then the flags that forbid a name, and then the exceptions."""
    matcher = model.matcher
    rules = [*_lowering(model), *_flags(model)]
    if matcher.method == "network" and matcher.version >= 4:
        rules.append(
            "A spectrum under the threshold was still named if it was the sum of references of two "
            "classes, one part reached the threshold, and the other reached half the threshold."
        )
    if isinstance(matcher, TaughtMatcher):
        rules.append(
            "Close to the laboratory's examples, the confidence could rise or fall. A flagged "
            "spectrum could take the name of a very similar flagged example, unless its flag was "
            "narrow_range."
        )
    return rules


def _lowering(model: Model) -> Iterator[str]:
    classifier, version = model.matcher.classifier, model.matcher.version
    if isinstance(classifier, NetworkClassifier):
        shares = [f"{1 - share:.0%}" for share in classifier.returned_shares]
        if version < 4:
            yield (
                "The network has an output for substances of no class, and {} of its probability "
                "went to no class.".format(*shares)
            )
        else:
            yield (
                "The network has outputs for an unfamiliar polymer, for dirt or a filter, and for "
                "other substances; {}, {} and {} of their probabilities went to no class."
            ).format(*shares)
            yield (
                "The confidence was at most 0.5 at a match score of 0.1 or less, rising to 1 at "
                "0.25. Unless a named class had a match score of 0.7 or more, the confidence was "
                "also limited by the tallest band that the class, fouling, fillers and filters do "
                "not explain. That limit fell from 1 to 0.5 as the band rose from 1 to 1.25 times "
                "the height of the class's strongest band."
            )
        if others := sorted(OTHERS.intersection(classifier.search.classes)):
            yield f"The confidence in {' and '.join(others)} was multiplied by the match score."
    elif calibration := getattr(classifier, "calibration", None):
        from polymerid.models.calibration import THRESHOLD

        r, cosine = calibration.least_likeness
        yield (
            f"The score was held under {THRESHOLD:g} if the match score was under {r:.2f}, or the "
            f"cosine between the band shapes of spectrum and reference under {cosine:.2f}."
        )


def _flags(model: Model) -> Iterator[str]:
    # A taught model's flags are raised by the model that it was taught on.
    matcher = getattr(model.matcher, "base", model.matcher)
    classes, is_version_4 = set(np.asarray(matcher.classes).tolist()), matcher.version >= 4
    yield (
        "At any score, a spectrum was unknown if under 480 cm⁻¹ of 600–1820 cm⁻¹ was measured, "
        "and under 60% of what the library covers there (narrow_range), or if no band exceeded six "
        "times the noise at 2430–2720 cm⁻¹, or it was a straight line (no_signal)."
    )
    spared = sorted(classes & (NATURAL | {"RUBBER"} if is_version_4 else NATURAL))
    if classes - set(CLASSES):
        spared.append("a class of the laboratory's own with such a reference")
    yield (
        "It was unknown if it showed a CH₂ chain with the carboxylate or acid band of a fatty acid "
        "or its salt (stearate)"
        + (f", unless its best match was one of: {', '.join(spared)}." if spared else ".")
    )
    if is_version_4 and "PE" in classes:
        yield (
            "A match to PE was unknown if the chains' ends had a peak of their own at 2956 cm⁻¹ "
            "and the band at 1376 cm⁻¹ was weak (short_chain)."
        )
    if is_version_4 and "PC" in classes:
        yield (
            "A match to PC was unknown if one period of fringes explained 60% of the baseline at "
            "1860–3480 cm⁻¹ (bare_filter)."
        )
    if is_version_4 and "PTFE" in classes:
        yield (
            "A match to PTFE was unknown if all of 1150–1230 cm⁻¹ was over 1 absorbance unit above "
            "the baseline (bare_filter)."
        )
    if model.empty_filter:
        yield (
            "A spectrum was unknown, and not counted, if only noise or a trace of the filter was "
            "left after the empty filter was subtracted (empty_filter)."
        )
