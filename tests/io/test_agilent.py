import shutil

import numpy as np
import openreadout
import pytest

from polymerid.errors import InputError
from polymerid.io import read_spectra
from polymerid.io.formats.companions import find_companions


@pytest.fixture
def copy_of(data_dir, tmp_path):
    def copy(name, *left_out):
        folder = data_dir.parent / "maps" / name
        if not folder.is_dir():
            pytest.skip("needs Agilent's images in a folder maps/ beside POLYMERID_DATA")
        for file in folder.iterdir():
            if file.suffix not in left_out:
                shutil.copyfile(file, tmp_path / file.name)
        return folder

    return copy


@pytest.mark.parametrize(
    ("name", "left_out", "geometry"),
    [
        ("agilent_tile", (), (8, 8, 88, 88)),
        ("agilent_mosaic", (), (4, 8, 176, 176)),
        ("agilent_mosaic", (".dms", ".dat"), (4, 8, 176, 176)),
    ],
)
def test_a_set_of_files_is_one_map_as_openreadout_gives_it(
    copy_of, tmp_path, name, left_out, geometry
):
    original = next(copy_of(name, *left_out).glob("*.dat"))
    with openreadout.File(original) as file:
        expected = np.dstack([file.read_plane(0, c=band) for band in range(9)]).reshape(-1, 9)
    for paths in (tmp_path, list(tmp_path.iterdir()), next(tmp_path.glob("*.hdr"))):
        spectra = read_spectra(paths)
        assert {origin.map[1:] for origin in spectra.origins} == {geometry}
        assert np.array_equal(spectra.absorbance, expected)


def test_what_is_missing_or_cut_short_is_named(copy_of, tmp_path):
    copy_of("agilent_tile", ".hdr")
    values = next(tmp_path.glob("*.dat"))
    whole = values.read_bytes()
    values.write_bytes(whole[:-40])
    with pytest.raises(InputError, match="truncated"):
        read_spectra(values)
    values.write_bytes(whole)
    next(tmp_path.glob("*.bsp")).unlink()
    with pytest.raises(InputError, match="its wavenumbers are in"):
        read_spectra(values)


def test_companions_go_by_folder_and_name_in_any_case():
    names = ["a/M.dms", "a/m.dmt", "a/M_0000_0001.dmd", "a/M.hdr", "b/M.dat", "x.img", "x.hdr"]
    expected = dict.fromkeys(["a/m.dmt", "a/M_0000_0001.dmd", "a/M.hdr"], "a/M.dms")
    assert find_companions(names) == expected | {"x.img": "x.hdr"}
