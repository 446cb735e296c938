"""The methods of one run, as text for a paper. It says only what applies to that run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from polymerid.classes import UNKNOWN
from polymerid.datasets.citations import citations
from polymerid.datasets.names import SIMULATED
from polymerid.identification.class_names import INCLUDES, LONG_NAMES, spelt_out
from polymerid.maps.sizes import FIBRE_RATIO
from polymerid.reports.wording import counted, listed, percent, significant
from polymerid.survey.counting.blanks import DEVIATIONS, DEVIATIONS_OF_ONE, FEWEST, compare
from polymerid.survey.counting.intervals import SIGNIFICANCE
from polymerid.survey.results import Results
from polymerid.techniques.infrared.weathering import CARBONYL, METHYLENE, VALLEYS

CONFIDENCE = percent(1 - SIGNIFICANCE)

_GROUP_WORDS = {"fraction_of": "whole sample", "size_class": "size class"}
_OUT_OF_RANGE = "Classes that cannot be seen"  # How a run's note on a short range starts.


class Methods(NamedTuple):
    """Plain text. `citations` are the entries of the sources that the paragraphs cite."""

    paragraphs: list[str]
    citations: list[str]

    @property
    def text(self) -> str:
        return "\n\n".join(["Methods", *self.paragraphs, "References", *self.citations]) + "\n"


def methods(results: Results) -> Methods:
    parts = (_identification, _unknowns, _particles, _counting, _blanks, _names)
    texts = (" ".join(part(results)).replace(" cm-1", " cm⁻¹") for part in parts)
    paragraphs = list(filter(None, texts))
    # The model's entries are those that were stored with the run.
    cited = {*results.model.facts["citations"], *citations(" ".join(paragraphs), results.version)}
    return Methods(paragraphs, sorted(cited, key=str.casefold))


def simulation_note(results: Results) -> str:
    """Empty unless the model is simulated, or the files are named as the example's are."""
    files, said = results.answers["file"].unique(), []
    if len(files) and all(file.rpartition("/")[2].startswith("simulated_") for file in files):
        said.append("The particles are simulated.")
    if any(library.name == SIMULATED for library in results.model.libraries):
        said.append("The model was trained on simulated spectra.")
    return " ".join(said)


def _group_word(column: str) -> str:
    """A column to group by, in a sentence."""
    is_level = column.startswith("folder") and column[6:].isdigit()
    return f"folder level {column[6:]}" if is_level else _GROUP_WORDS.get(column, column)


def _identification(results: Results) -> Iterator[str]:
    facts = results.model.facts
    yield f"Spectra were identified with polymerid {results.version} (polymerid developers)."
    if note := simulation_note(results):
        yield note
    yield from (text for text in facts["sentences"] if text not in facts["unknown_rules"])
    yield from (note for note in results.survey.particles.notes if note.startswith(_OUT_OF_RANGE))


def _unknowns(results: Results) -> Iterator[str]:
    facts = results.model.facts
    if facts["score_name"] == "confidence":
        yield "The confidence, from 0 to 1, derives from the classifier's probability of a class."
    yield from facts["unknown_rules"]


def _particles(results: Results) -> Iterator[str]:
    particles = results.particles
    if mixtures := int((particles["second_polymer"] != "").sum()):
        yield (
            f"Mixtures ({counted(mixtures, 'particle')}) were found by fitting pairs of references "
            "to derivative spectra, and classifying each part with the other subtracted. Each was "
            "counted once, under its first name."
        )
    if particles["carbonyl_index"].notna().any():
        yield (
            f"The carbonyl index of PE and PP is the area at {CARBONYL[1]}–{CARBONYL[0]} cm⁻¹ over "
            f"that at {METHYLENE[1]}–{METHYLENE[0]} cm⁻¹ (Almond et al. 2020), above straight "
            f"baselines through {VALLEYS[1]}, {VALLEYS[0]} and {METHYLENE[0]} cm⁻¹. "
            "It is not given for mixed, fouled, noisy or saturated spectra."
        )
    yield from _maps(results)
    if copies := int((results.answers["duplicate_of"] != "").sum()):
        yield (
            f"Copies of spectra ({copies:,}), such as exports and backups, were recognised by "
            "their values and not counted."
        )
    if refused := len({failure.file for failure in results.refused}):
        yield f"{counted(refused, 'file')} could not be used, wholly or in part."
    yield from _review(results)


def _maps(results: Results) -> Iterator[str]:
    if not len(results.filters):
        return
    maps = results.filters[results.filters["counted"]]
    which = "the map" if len(maps) == 1 else f"each of the {len(maps):,} maps"
    yield (
        f"In {which}, the empty filter was estimated from the map itself and subtracted. Pixels "
        "that differed from it beyond the noise were joined into particles by their spectra, and "
        "each particle was named from its mean spectrum. Length and width are the largest and "
        f"smallest Feret diameters of its outline. A particle at least {FIBRE_RATIO:g} times as "
        "long as wide is a fibre, and is sized along its curve."
    )
    sizes = maps["smallest_um"].dropna()
    if len(sizes):
        span = _span(sizes)
        yield f"Pixels measured {span} µm, and particles under two pixels wide may be missed."
    if unsized := len(maps) - len(sizes):
        yield f"For {counted(unsized, 'map')} with no known pixel size, sizes are in pixels."
    if at_edge := int(results.particles["at_edge"].sum()):
        yield f"Particles cut by an edge or a gap ({at_edge:,}) were counted, and may be larger."


def _review(results: Results) -> Iterator[str]:
    total = sum(results.reviewed.values())
    if not total:
        yield "All names are the model's; no analyst's review was recorded."
        return
    done = [f"{verb} {count:,}" for verb, count in results.reviewed.items() if count]
    yield (
        f"An analyst reviewed {total:,} of {counted(len(results.found), 'particle')}, and "
        f"{listed(done)}. All counts follow these decisions."
    )


def _counting(results: Results) -> Iterator[str]:
    samples = results.survey.fractions.query("is_counted")
    own = samples[~samples["blank"]]
    yield from _totals(results)
    yield (
        f"Counts have exact {CONFIDENCE} Poisson intervals (Garwood 1936), and percentages exact "
        f"{CONFIDENCE} binomial intervals (Clopper and Pearson 1934)."
    )
    if samples["share_analysed"].min() < 1:
        span = _span(100 * samples["share_analysed"])
        yield f"Totals were estimated by dividing each count by the share analysed ({span}%)."
    units = own.loc[own["amount"].notna(), "unit"].unique()
    if len(units):
        yield f"Concentrations are totals per {listed(units, 'or')} of sample."
    if (own["fraction_of"] != "").any():
        yield (
            "The sieve fractions of a sample were counted apart, and their totals added up over "
            "the one sample."
        )
    if by := results.counting.by:
        yield f"Particles were grouped by {listed(map(_group_word, by))}."
        if results.group_totals["concentration"].notna().any():
            yield (
                "A group's concentration is the sum of its totals over the sum of its samples' "
                "volumes or masses."
            )
    if results.grouped_by and own["share_analysed"].nunique() > 1:
        yield (
            "Where counts with different shares were added, intervals are gamma intervals (Fay and "
            "Feuer 1997) and, for percentages, ratios of two such gammas."
        )
    yield "Intervals cover counting error alone, not differences between samples or wrong names."
    if (results.particles["size_unit"] == "um").any():
        limits = listed(f"{limit:g}" for limit in results.counting.size_classes)
        yield f"Size classes were divided at lengths of {limits} µm; each includes its lower limit."


def _totals(results: Results) -> Iterator[str]:
    if (results.particles["map"] == "").any():
        which = " that was not part of a map" if len(results.filters) else ""
        yield f"Each spectrum{which} was counted as one particle."
    is_blank = results.survey.fractions.drop_duplicates("whole_sample")["blank"]
    kinds = {"sample": int((~is_blank).sum()), "blank": int(is_blank.sum())}
    where = listed(counted(number, kind) for kind, number in kinds.items() if number)
    by_polymer = results.counts.groupby("polymer")["count"].sum()
    total = int(by_polymer.sum())
    yield f"The counts cover {counted(total, 'particle')} in {where}."
    if unknown := int(by_polymer.get(UNKNOWN, 0)):
        yield (
            f"Unknown particles ({unknown:,}, or {significant(100 * unknown / total, 2)}%) are "
            "included in the composition, and were never counted as plastic."
        )


def _blanks(results: Results) -> Iterator[str]:
    samples = results.survey.fractions
    is_blank = samples["blank"].to_numpy(bool)
    if is_blank.all():
        return
    if not is_blank.any():
        yield "No blanks were given, so nothing was corrected for contamination."
        return
    is_own, comparison = ~is_blank & samples["is_counted"].to_numpy(), compare(samples)
    own = samples[is_own]
    portions, of_batch = comparison.portions[is_own], comparison.of_batch[is_own]
    blanks_per_sample = (portions > 0).sum(axis=1)
    blanks = samples["whole_sample"][is_blank].nunique()
    if of_batch.all():
        which = "the blank" if blanks == 1 else f"the {blanks:,} blanks, pooled"
        yield f"Samples were compared with {which}."
    else:
        shared = ", and those of no batch" if (samples["batch"][is_blank] == "").any() else ""
        yield (
            f"Of {counted(blanks, 'blank')}, each sample was compared with those of its "
            f"batch{shared}."
        )
    if portions[:, comparison.is_sieve].any():
        yield "A sieve fraction was compared with the same fraction of the blanks."
    if portions[:, ~comparison.is_sieve & (comparison.parts.sum(axis=1) > 1)].any():
        yield "A sieved blank was taken as a whole for a sample that did not share its sieves."
    if alone := own["whole_sample"][blanks_per_sample == 0].nunique():
        yield f"There was no blank for {counted(alone, 'sample')}."
    if not blanks_per_sample.any():
        return
    yield (
        "Contamination was taken to be the same for each sample or fraction handled, whatever its "
        "volume. A count is above the blanks if it exceeds their rate in a one-sided exact test "
        f"(Przyborowski and Wilenski 1940; p < {SIGNIFICANCE:g}, not corrected for the number of "
        "tests), and exceeds every single blank, all scaled by the share analysed."
    )
    if results.grouped_by and not of_batch.all():
        yield "For a group that spans batches the test is approximate."
    if own["amount"].notna().any():
        yield (
            "Concentrations are given both raw and blank-corrected. The corrected one is the raw "
            "one less the blanks' mean, and never under 0; its interval joins those of the sample "
            "and the blanks in quadrature (Zou and Donner 2008)."
        )
    yield _detection_limit(blanks_per_sample)
    if samples["share_analysed"].nunique() > 1:
        yield "For this, the blanks and their counting error were scaled to each sample's share."


def _detection_limit(blanks_per_sample: np.ndarray) -> str:
    formulas = []
    if (blanks_per_sample > 1).any():
        formulas.append(
            f"mean + {FEWEST} + {DEVIATIONS} × SD × √(1 + 1/n) of the counts in n blanks"
        )
    if (blanks_per_sample == 1).any():
        formulas.append(
            f"c + {FEWEST} + {DEVIATIONS_OF_ONE} × √c for the count c in a single blank"
        )
    return (
        f"The minimum detectable amount is {', or '.join(formulas)}, after Currie (1968) and as in "
        "the software Open Specy (Cowger et al. 2021)."
    )


def _names(results: Results) -> Iterator[str]:
    particles = results.particles
    found = {*particles["polymer"].unique(), *particles["second_polymer"].unique()} - {UNKNOWN}
    names = [name for name in LONG_NAMES if name in found]
    short = [f"{name}, {LONG_NAMES[name]}" for name in names if spelt_out(name) != LONG_NAMES[name]]
    if short:
        yield f"Abbreviations: {'; '.join(short)}."
    # A laboratory's own class of the same name may take in other things.
    libraries = results.model.facts["libraries"]
    are_ours = any(library["citations"] or library["name"] == SIMULATED for library in libraries)
    wider = [f"{name} includes {INCLUDES[name]}" for name in names if name in INCLUDES]
    if are_ours and wider:
        yield f"Of the classes, {'; '.join(wider)}."
    for material in ("plastic", "natural"):
        polymers = sorted(particles.loc[particles["material"] == material, "polymer"].unique())
        if polymers:
            yield f"Counted as {material}: {', '.join(polymers)}."


def _span(values: pd.Series) -> str:
    """Such as "10–25", or one number if the least and the greatest read the same."""
    return "–".join(dict.fromkeys(map(significant, (values.min(), values.max()))))
