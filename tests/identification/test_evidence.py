import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from polymerid.datasets.bands import render_component
from polymerid.identification.evidence import LEAST_GAP, Kind, band_evidence, veto_bands
from polymerid.spectra import Spectra
from polymerid.techniques import INFRARED
from polymerid.techniques.infrared.grid import AXIS
from polymerid.techniques.levelling import levelled


def pure(component):
    return render_component(component, AXIS)


def noise(size, rows=1):
    return np.random.default_rng(0).normal(0, size, (rows, len(AXIS)))


PE, PP, PS = map(pure, ("polyethylene", "polypropylene", "polystyrene"))
EVA, ABS = PE + pure("vinyl_acetate"), PS + 0.12 * pure("acrylonitrile_units")
NAMES = np.array(["PE", "PP", "PS", "EVA", "ABS"])
REFERENCES = Spectra(AXIS, np.array([PE, PP, PS, EVA, ABS]), NAMES, NAMES)


def bands(spectrum, name, kind, references=REFERENCES):
    found = band_evidence(np.atleast_2d(spectrum), references, np.argwhere(name == NAMES))
    return {wavenumber: text for wavenumber, its, text in found.bands(0, 0) if its == kind}


def near(found, wavenumber):
    return [text for at, text in found.items() if abs(at - wavenumber) <= 6]


def test_fouled_polyethylene_shows_its_textbook_bands():
    particle = 0.3 * PE + 0.3 * pure("water") + AXIS / 5000 + noise(5e-4)
    shared = bands(particle, "PE", Kind.SHARED)
    found = [near(shared, at) for at in (2915, 2848, 1467, 720)]
    assert found == [["CH2 asym. stretch"], ["CH2 sym. stretch"], ["CH2 scissor"], ["CH2 rock"]]
    assert not bands(particle, "PE", Kind.LACKING)


@pytest.mark.parametrize(
    ("particle", "name", "wavenumber", "text"),
    [
        (PE, "PP", 1376, "CH3 umbrella"),
        (PE, "EVA", 1738, "acetate C=O stretch"),
        (PS, "ABS", 2237, "nitrile stretch"),
    ],
)
def test_the_band_that_tells_two_relatives_apart_is_missed(particle, name, wavenumber, text):
    assert near(bands(particle + noise(1e-3), name, Kind.LACKING), wavenumber) == [text]


def test_a_band_is_named_after_what_that_reference_holds():
    rubber, chalk = pure("polyisoprene"), pure("calcium_carbonate")
    values = np.array([rubber, rubber + 2 * chalk, rubber + PE + pure("vinyl_acetate")])
    references = Spectra(AXIS, values, np.arange(3), np.full(3, "RUBBER"))
    found = band_evidence(values, references, np.arange(3)[:, None])
    plain, filled, softened = ({at: text for at, _, text in found.bands(n, 0)} for n in range(3))
    for labels in (plain, filled):
        assert (near(labels, 1445), near(labels, 1375)) == (["CH2 scissor"], ["CH3 umbrella"])
    assert near(filled, 873) == ["carbonate out-of-plane bend"]
    assert near(softened, 1738) == [""]  # No component of a rubber has this band.


@pytest.mark.parametrize(
    ("component", "flag", "wavenumber", "ruled_out"),
    [
        ("mineral_oil", "short_chain", 2955, ["PE"]),
        ("metal_stearate", "stearate", 1540, NAMES),
        ("fatty_acid", "stearate", 1700, NAMES),
    ],
)
def test_a_veto_s_band_stands_against_the_classes_that_it_forbids(
    component, flag, wavenumber, ruled_out
):
    answer = {"polymer": "unknown", "best_match": "PE", "confidence": 0, "second_polymer": ""}
    particle, answers = pure(component)[None], pd.DataFrame([answer | {"flags": flag}])
    vetoes = veto_bands(particle, REFERENCES, answers)
    found = band_evidence(particle, REFERENCES, np.arange(5)[None], vetoes)
    is_veto = found.kinds[0] == Kind.VETO
    assert list(NAMES[is_veto.any(axis=1)]) == list(ruled_out)
    assert found.wavenumbers[0][is_veto] == pytest.approx(wavenumber, abs=4)


def test_a_band_of_the_particle_alone_has_only_its_position():
    extra = bands(EVA, "PE", Kind.EXTRA)
    assert near(extra, 1738) == near(extra, 1238) == [""]


def test_no_band_is_missed_where_it_could_not_show():
    assert not near(bands(np.where(AXIS > 1400, PE, np.nan), "PP", Kind.LACKING), 1376)
    assert not bands(PS + noise(0.04), "ABS", Kind.LACKING)


def test_a_saturated_band_still_speaks_for_its_class():
    thick = np.minimum(8 * PE, 2)
    assert near(bands(thick, "PE", Kind.SHARED), 2916)
    assert not bands(thick, "PE", Kind.LACKING) | bands(thick, "PE", Kind.EXTRA)


def test_the_weak_bands_of_a_thick_particle_do_not_speak_against_its_class():
    assert not bands(np.minimum(5 * PP, 1.5), "PP", Kind.EXTRA)


@pytest.mark.parametrize("gas", ["carbon_dioxide", "water_vapour"])
@pytest.mark.parametrize("amount", [-1, 0.3, 1])
def test_gases_in_the_beam_are_no_evidence(gas, amount):
    spectra = REFERENCES.absorbance + amount * pure(gas)
    kinds = band_evidence(spectra, REFERENCES, np.arange(5)[:, None]).kinds
    assert kinds.max() == Kind.SHARED
    only_gas = amount * pure(gas) + noise(2e-3)
    kinds = band_evidence(only_gas, REFERENCES, np.arange(5)[None]).kinds
    assert not np.isin(kinds, [Kind.SHARED, Kind.EXTRA]).any()


def test_noise_and_empty_spectra_get_no_label():
    spectra = np.vstack([noise(0.1, 50), np.full(len(AXIS), 3), np.full(len(AXIS), np.nan)])
    found = band_evidence(spectra, REFERENCES, np.tile(np.arange(5), (52, 1)))
    assert not np.any(found[:3])
    assert band_evidence(spectra[:0], REFERENCES, np.zeros((0, 3), int)).kinds.shape == (0, 3, 8)


def test_a_users_own_class_has_positions_without_assignments():
    own = replace(REFERENCES, labels=np.char.add("our ", NAMES))
    assert bands(PP, "PP", Kind.SHARED, own) == dict.fromkeys(bands(PP, "PP", Kind.SHARED), "")


def test_labels_lie_apart_and_favour_the_right_class_in_any_batch(unseen):
    particles = unseen("PE", "PP", "PS")
    candidates = np.tile(np.arange(3), (len(particles), 1))
    found = band_evidence(particles.absorbance, REFERENCES, candidates)
    lead = (found.kinds == Kind.SHARED).sum(axis=2) - (found.kinds > Kind.SHARED).sum(axis=2)
    assert (NAMES[lead.argmax(axis=1)] == particles.labels).all()
    for row in range(len(particles)):
        alone = band_evidence(particles.absorbance[[row]], REFERENCES, np.array([[1]]))
        assert alone.bands(0, 0) == found.bands(row, 1)
        assert np.all(np.diff(sorted(at for at, *_ in alone.bands(0, 0))) >= LEAST_GAP)


def test_levelling_takes_off_a_curved_baseline_and_keeps_gaps():
    hump = 2 + AXIS / 4000 - 0.2 * ((AXIS - 2200) / 1500) ** 2
    spectrum = np.where((AXIS > 810) & (AXIS < 3590), 0.5 * PP + hump, np.nan)
    with_co2 = spectrum + np.array([[0], [2], [-0.5]]) * pure("carbon_dioxide")
    level = levelled(with_co2, INFRARED.grid, INFRARED.air)
    assert (np.isnan(level) == np.isnan(spectrum)).all()
    assert np.nanmax(np.abs(level - PP / PP.max())[:, np.abs(AXIS - 2350) > 150]) < 0.1
    assert not levelled(np.full((1, len(AXIS)), 0.7), INFRARED.grid, INFRARED.air).any()


def test_it_needs_no_slow_import():
    code = (
        "import sys, polymerid.identification.evidence\n"
        "assert not {'numba', 'sklearn'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
