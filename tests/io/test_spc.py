"""Galactic SPC files, written here from the format's specification."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose

from polymerid.errors import InputError
from polymerid.io import read_spectra

FLOAT = -128
SHORT, MULTIFILE, LABELS, OWN_AXES, LISTED_AXIS = 0x01, 0x04, 0x20, 0x40, 0x80


@pytest.fixture
def spc(tmp_path, axis, spectrum):
    def write(
        spectra=None,
        axes=(axis,),
        *,
        flags=0,
        exponents=None,
        directory=False,
        labels=b"",
        **codes,
    ):
        spectra = [spectrum()] if spectra is None else spectra
        exponents = exponents or [FLOAT] * len(spectra)
        flags |= MULTIFILE * (len(spectra) > 1) | LABELS * bool(labels)
        flags |= (OWN_AXES | LISTED_AXIS) * (len(axes) > 1)
        body = axes[0].astype("<f4").tobytes() if flags & LISTED_AXIS and len(axes) == 1 else b""
        entries = b""
        for number, (values, exponent) in enumerate(zip(spectra, exponents, strict=True)):
            z, next_z, w = codes["places"][number] if "places" in codes else (0, 0, 0)
            entries += struct.pack("<I8x", 512 + len(body))
            body += struct.pack("<xbHff4xI4xf4x", exponent, number, z, next_z, len(values), w)
            body += axes[number].astype("<f4").tobytes() if len(axes) > 1 else b""
            bits = 16 if flags & SHORT else 32
            fixed = exponent != FLOAT
            stored = np.round(values * 2.0 ** (bits - exponent)) if fixed else values
            body += stored.astype(f"<i{bits // 8}" if fixed else "<f4").tobytes()
            body += bytes(40 * directory)
        points = len(axes[0]) if len(axes) == 1 else (512 + len(body)) * directory
        header = bytearray(512)
        struct.pack_into(
            "<BBBbIddIBBB",
            *(header, 0, flags, 0x4B, codes.get("technique", 0), exponents[0], points),
            *(*axes[0][[0, -1]], len(spectra), codes.get("x", 1), codes.get("y", 2)),
            codes.get("z", 0),
        )
        steps = (codes.get(name, 0) for name in ("z_step", "planes", "w_step", "w"))
        struct.pack_into("<30s64xfIfB", header, 218, labels, *steps)
        (tmp_path / "a.spc").write_bytes(header + body + entries * directory)
        return tmp_path / "a.spc"

    return write


@pytest.mark.parametrize(
    ("codes", "unit"),
    [
        *(({"y": code}, "absorbance") for code in (2, 3, 10, 23)),
        ({"y": 128}, "transmittance"),
        ({"y": 129}, "reflectance"),
        ({"y": 2, "labels": b"\0Transmittance"}, "transmittance"),
        ({"x": 0, "y": 4, "labels": b"1/cm\0ABS"}, "absorbance"),
    ],
)
def test_declared_quantities(spc, spectrum, codes, unit):
    read = read_spectra(spc([spectrum() if unit == "absorbance" else 10 ** -spectrum()], **codes))
    assert (read.origins[0].unit, read.origins[0].unit_basis) == (unit, "declared")
    assert_allclose(read.absorbance[0], spectrum(), atol=1e-6)


@pytest.mark.parametrize("code", [0, 11, 12, 13])
def test_arbitrary_quantities_go_by_their_shape(spc, spectrum, code):
    read = read_spectra(spc([100 * 10 ** -spectrum()], y=code))
    assert_allclose(read.absorbance[0], spectrum(), atol=1e-6)


@pytest.mark.parametrize(("code", "per_cm"), [(2, 1e4), (3, 1e7)])
def test_wavelengths_in_the_infrared(spc, axis, code, per_cm):
    read = read_spectra(spc(axes=[per_cm / axis], flags=LISTED_AXIS, x=code))
    assert_allclose(read.wavenumbers, axis, rtol=1e-6)


@pytest.mark.parametrize(
    ("field", "codes", "cause"),
    [
        ("x", [*range(4, 13), 14, *range(16, 31)], "not an infrared"),
        ("x", [13], "Raman"),
        ("x", [255], "interferogram"),
        ("y", [1], "interferogram"),
        ("y", [*range(4, 10), 14, 16, *range(19, 23), 24, 25, 26, 131], "not an infrared"),
        ("y", [130], "single beam"),
        ("technique", [7], "UV-Vis"),
        ("technique", [11], "Raman"),
        ("technique", [8, 9, 10, 12, 13, 14], "not an infrared"),
        ("labels", [b"Raman shift"], "Raman"),
        ("labels", [b"Time (s)"], "not an infrared"),
    ],
)
def test_what_is_not_infrared_is_refused(spc, field, codes, cause):
    for code in codes:
        with pytest.raises(InputError, match=cause):
            read_spectra(spc(**{field: code}))


@pytest.mark.parametrize("flags", [0, SHORT, LISTED_AXIS])
@pytest.mark.parametrize("exponents", [[FLOAT, 2, 3], [2, FLOAT, FLOAT]])
def test_floats_among_fixed_point_numbers(spc, spectrum, flags, exponents):
    spectra = [spectrum(seed) for seed in range(3)]
    read = read_spectra(spc(spectra, flags=flags, exponents=exponents))
    assert_allclose(read.absorbance, spectra, atol=1e-4)
    assert list(read.ids) == ["a.spc#1", "a.spc#2", "a.spc#3"]


@pytest.mark.parametrize("directory", [False, True])
def test_subfiles_with_axes_of_their_own(spc, axis, spectrum, directory):
    spectra = [spectrum(0), spectrum(1)[100:]]
    path = spc(spectra, [axis, axis[100:]], exponents=[FLOAT, 2], directory=directory)
    read = read_spectra(path)
    assert_allclose(read.absorbance, [spectra[0], [np.nan] * 100 + list(spectra[1])], atol=1e-6)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="truncated"):
        read_spectra(path)


@pytest.mark.parametrize("exponents", [None, [FLOAT, 2] * 3])
@pytest.mark.parametrize(
    ("codes", "pixels"),
    [
        ({"planes": 2}, [(x, y) for y in range(2) for x in range(3)]),
        ({"z": 2}, [(x, 0) for x in range(6)]),
        ({}, [None] * 6),
        ({"planes": 1, "z": 4}, [None] * 6),
        ({"planes": 2, "z": 2, "w": 5}, [None] * 6),
    ],
)
def test_maps_and_series(spc, spectrum, exponents, codes, pixels):
    read = read_spectra(spc([spectrum(seed) for seed in range(6)], exponents=exponents, **codes))
    assert [origin.pixel for origin in read.origins] == pixels


@pytest.mark.parametrize("exponents", [None, [FLOAT, 2] * 3])
@pytest.mark.parametrize(
    ("codes", "geometry"),
    [
        ({"planes": 2}, (3, 2, None, None)),
        ({"planes": 2, "z": 2, "z_step": 10, "w": 29, "w_step": -0.02}, (3, 2, 10, 20)),
        ({"z": 2, "places": [(100, 105, 0)] + [(0, 0, 0)] * 5}, (6, 1, 5, None)),
        (
            {"z": 2, "flags": 0x10, "places": [(z, z, 0) for z in (0, 5, 10, 20, 25, 30)]},
            (7, 1, 5, None),
        ),
        (
            {"planes": 3, "w": 2, "places": [(0, 0, w) for w in (8, 8, 12, 12, 20, 20)]},
            (2, 4, None, 4),
        ),
    ],
)
def test_a_maps_geometry(spc, spectrum, exponents, codes, geometry):
    read = read_spectra(spc([spectrum(seed) for seed in range(6)], exponents=exponents, **codes))
    assert {origin.map for origin in read.origins} == {("a.spc", *geometry)}
    assert read.origins[-1].pixel == (geometry[0] - 1, geometry[1] - 1)
