"""A map over the limit of pixels is refused from its header. These files lack their values."""

import struct
import zipfile

import pytest

from polymerid.errors import InputError
from polymerid.io import limits, read_spectra

ENVI = b"ENVI\nsamples=20000\nlines=20000\nbands=2\ndata type=4\nwavelength={7,8}\n"
TOO_MANY = "400,000,000 pixels, over the limit of 100,000,000"


@pytest.mark.parametrize(
    "files",
    [
        {"m.hdr": ENVI},
        {"m.dat": struct.pack("<4s20xHH", b"\0rG\0", 20_000, 20_000)},
        {"m.dmt": b"header", "m_0199_0199.dmd": struct.pack("<4s20xHH", b"\0rG\0", 100, 100)},
        {"m.spc": struct.pack("<BB22xI288xI192x", 4, 0x4B, 400_000_000, 20_000)},
        {
            "m.csv": b"pixel_x,pixel_y,map_columns,map_rows,700,800,900,1000,1100,1200,1300,1400\n"
            b"0,0,20000,20000,.1,.2,.3,.2,.1,.2,.3,.1\n"
        },
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_header_is_enough(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=TOO_MANY):
        read_spectra(tmp_path)


def test_the_values_in_a_zip_are_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "m.zip", "w") as archive:
        archive.writestr("river/m.hdr", ENVI)
        archive.writestr("river/m.dat", bytes(2000))
    with pytest.raises(InputError, match=TOO_MANY):
        read_spectra(tmp_path / "m.zip")


def test_a_perkinelmer_image(tmp_path, formats_dir):
    content = (formats_dir / "pe_fsm" / "4x4_pixel_PE_image.fsm").read_bytes()
    small, large = struct.pack("<ii", 4, 4), struct.pack("<ii", 20_000, 20_000)
    (tmp_path / "m.fsm").write_bytes(content.replace(small, large, 1))
    with pytest.raises(InputError, match=TOO_MANY):
        read_spectra(tmp_path)


def test_an_opus_image(cases, monkeypatch):
    monkeypatch.setattr(limits, "MAP_PIXELS", 139)
    with pytest.raises(InputError, match="140 pixels, over the limit of 139"):
        read_spectra(cases / "opus_map.0")
