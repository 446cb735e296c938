"""Surveys drawn at random, counted by the product and by a few lines of arithmetic."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from polymerid import analyse, open_results
from polymerid.io import read_spectra, write_spectra

SIEVES = ["300um", "1mm"]
PLASTICS = st.integers(0, 2)
SAMPLE = st.fixed_dictionaries(
    {
        "sieves": st.one_of(
            st.dictionaries(st.sampled_from(SIEVES), PLASTICS, min_size=1),
            st.fixed_dictionaries({"": PLASTICS}),
        ),
        "volume": st.sampled_from([2, 5, 12.5]),
        "sorted": st.sampled_from([4, 8]),
        "export": st.sampled_from(["", "{}.dpt", "csv/{}.csv", "Export/{}.txt"]),
        "clutter": st.sampled_from(["", "photos"]),
    }
)
HEADINGS = st.sampled_from(
    [
        ("sample", "volume (L)", "type", "particles sorted", "particles analysed"),
        ("SampleID", "SampleVolume", "Category", "ParticlesCounted", "ParticlesMeasured"),
        ("Sample name", "Area trawled [km²]", "QA/QC", "No. picked", "No. analyzed"),
    ]
)


def export(original, path):
    axis, absorbance = np.loadtxt(original, delimiter=",").T
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, np.c_[axis, 100 * 10**-absorbance][::-1], "%.3f", "\t")


def write_sheet(path, samples, headings, by_levels):
    """A row for each sample, or else for each folder, with the volume and date typed once."""
    rows = []
    for name, plan in samples.items():
        date, _, short = name.rpartition("/")
        role = "Field blank" if short == "QC" else "water"
        for place, sieve in enumerate([""] if by_levels else plan["sieves"]):
            own = short if by_levels else f"{name}/{sieve}".strip("/")
            cells = [own, "" if place else plan["volume"], role, plan["sorted"], 4]
            rows.append(dict(zip(headings, cells, strict=True), date="" if place else date))
            rows[-1] |= {} if by_levels else {"fraction": sieve, "fraction of": sieve and name}
    pd.DataFrame(rows).to_csv(path, index=False)


def check(results, samples):
    blank, own = samples["June/QC"], {k: v for k, v in samples.items() if k != "June/QC"}

    def total(plan, sieves=None):
        found = sum(plan["sieves"].get(sieve, 0) for sieve in sieves or plan["sieves"])
        return found * plan["sorted"] / 4

    def from_blank(plan):
        ours, theirs = set(plan["sieves"]), set(blank["sieves"])
        if "" not in ours | theirs and (ours <= theirs or theirs <= ours):
            return total(blank, ours)
        return total(blank) * (len(ours) if len(theirs) == 1 else 1)

    def plastics(by):
        return results.counted(by).group_totals.query("material == 'plastic'").set_index(by)

    for date, row in plastics("date").iterrows():
        plans = [plan for name, plan in own.items() if name.startswith(date)]
        volume = sum(plan["volume"] for plan in plans)
        assert row["samples"] == len(plans)
        assert row["concentration"] == pytest.approx(sum(map(total, plans)) / volume)
        expected = sum(from_blank(plan) * 4 / plan["sorted"] for plan in plans)
        assert row["expected_from_blanks"] == pytest.approx(expected)
    assert list(plastics("date").index) == sorted({name.split("/")[0] for name in own})
    for sieve, row in plastics("fraction").iterrows():
        plans = [plan for plan in own.values() if ("" in plan["sieves"]) == (sieve == "")]
        found = sum(total(plan, [sieve]) for plan in plans)
        assert row["concentration"] == pytest.approx(found / sum(plan["volume"] for plan in plans))


@settings(max_examples=12, phases=[Phase.generate])
@given(
    samples=st.fixed_dictionaries(
        {"May/M1": SAMPLE, "June/QC": SAMPLE}, optional={"June/M1": SAMPLE, "June/M10": SAMPLE}
    ),
    headings=HEADINGS,
    by_levels=st.booleans(),
    leftovers=st.sets(st.sampled_from(["all.csv", "backup.zip"])),
)
def test_counts_follow_the_files_the_sheet_and_the_decisions(
    write_particles, small_model, samples, headings, by_levels, leftovers
):
    with tempfile.TemporaryDirectory() as scratch:
        folder, out, planted = Path(scratch, "in"), Path(scratch, "out"), {}
        for name, plan in samples.items():
            for sieve, plastics in plan["sieves"].items():
                (folder / name / sieve / plan["clutter"]).mkdir(parents=True, exist_ok=True)
                for number, polymer in enumerate(["CELLULOSE"] + ["PE"] * plastics):
                    file = Path(name, sieve, f"p{number}.csv")
                    planted[str(file)] = polymer
                    write_particles(folder, {str(file): polymer})
                    if plan["export"]:
                        export(
                            folder / file, folder / file.parent / plan["export"].format(file.stem)
                        )
        if "all.csv" in leftovers:
            write_spectra(read_spectra([folder / file for file in planted]), folder / "all.csv")
        if "backup.zip" in leftovers:
            shutil.move(shutil.make_archive(f"{scratch}/backup", "zip", folder), folder)
        write_sheet(folder / "samples.csv", samples, headings, by_levels)
        options = {"folders": "date/sample/fraction" if by_levels else None, "write": False}
        results = analyse(folder, out, small_model, **options)
        assert sorted(results.particles["polymer"]) == sorted(planted.values())
        check(results, samples)

        first, sieve = samples["May/M1"], next(iter(samples["May/M1"]["sieves"]))
        results.corrected({str(Path("May/M1", sieve, "p0.csv")): "PP"})
        first["sieves"][sieve] += 1
        first["volume"] *= 3
        write_sheet(folder / "samples.csv", samples, headings, by_levels)
        check(open_results(out), samples)

        write_particles(folder, {str(Path("May/M1", sieve, "added.csv")): "PET"})
        first["sieves"][sieve] += 1
        check(analyse(folder, out, small_model, **options), samples)
