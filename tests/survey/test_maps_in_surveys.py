import shutil

import numpy as np
import pandas as pd
import pytest

from polymerid import analyse, identify, open_results
from polymerid.io import read_spectra, write_spectra
from polymerid.maps.simulation import envi_files

SIZES = ["x_um", "y_um", "area_um2", "length_um", "width_um"]


@pytest.fixture
def run(small_model, tmp_path):
    return lambda paths, **settings: analyse(paths, tmp_path / "out", small_model, **settings)


def test_maps_and_spectra_make_up_samples(write_filter, write_particles, run, tmp_path):
    folder = write_particles(tmp_path / "in", {"river/big.csv": "PE"})
    laid = [write_filter(folder / f"river/{seed}.hdr", seed).particles for seed in (1, 2)]
    write_filter(folder / "blank/filter.hdr", particles=0)
    (folder / "samples.csv").write_text("sample,volume (L)\nriver,2\nblank,\n")
    run(folder)
    shutil.rmtree(folder)
    results = open_results(tmp_path / "out")

    expected = pd.Series(["PE", *pd.concat(laid)["polymer"]]).value_counts().to_dict()
    counts = results.counts.set_index(["sample", "polymer"])
    assert counts.loc["river", "count"].to_dict() == expected
    assert (counts.loc["river", "concentration"] * 2).to_dict() == expected
    assert counts.loc["blank", "count"].sum() == 0
    assert results.sizes["count"].sum() == len(results.spectra()) - 1 == 12
    assert results.maps.groupby("map")["share"].sum().tolist() == pytest.approx([1, 1, 1])

    labels = results.labels("river/1.hdr")
    particle = results.particles.set_index("id").loc["river/1.hdr#2"]
    y, x = np.nonzero(labels == 2)
    assert (particle["x_um"], particle["y_um"]) == pytest.approx(
        10 * (np.mean([x, y], 1) + 0.5), 1e-3
    )
    assert particle["area_um2"] == 100 * len(x)
    assert results.filters["share_covered"][1] == (labels > 0).mean()


def test_an_empty_filter_alone_is_a_sample_of_none(write_filter, run_command, model_file, tmp_path):
    write_filter(tmp_path / "a.hdr", particles=0)
    status, printed = run_command(
        "identify", tmp_path / "a.hdr", "--model", model_file, "--out", tmp_path / "out"
    )
    assert status == 0
    assert "Found 0 particles" in printed
    assert pd.read_csv(tmp_path / "out/particles.csv").empty
    assert "smallest size" in (tmp_path / "out/report.html").read_text()


def test_the_pixel_size_comes_from_the_option_or_the_file_or_is_noted(write_filter, run, tmp_path):
    write_filter(tmp_path / "sized.hdr")
    write_filter(tmp_path / "bare.hdr", pixel_size=None)
    sized, bare = run(tmp_path / "sized.hdr"), run(tmp_path / "bare.hdr")
    assert "sizes are in pixels" in " ".join(bare.notes)
    assert set(bare.particles["size_unit"]) == {"px"}
    lengths = sized.particles["length_um"].to_numpy()
    assert bare.particles["length_um"].to_numpy() == pytest.approx(lengths / 10, abs=0.01)
    given = run(tmp_path / "sized.hdr", pixel_size=20)
    assert given.particles["length_um"].to_numpy() == pytest.approx(2 * lengths, abs=0.02)


def test_every_form_of_a_map_is_one_map(write_filter, run, tmp_path):
    folder = tmp_path / "in"
    axis, absorbance, *_ = write_filter(folder / "a.hdr")
    write_filter(folder / "bil.hdr", interleave="bil")
    write_spectra(read_spectra(folder / "a.hdr"), folder / "table.parquet")
    percent = envi_files(
        folder / "percent.hdr", axis[::-1], 100 * 10 ** -absorbance[..., ::-1], 10, "bsq"
    )
    for path, content in percent.items():
        path.write_bytes(content.replace(b", Absorbance", b""))
    write_filter(folder / "second.hdr", noise=0.005)  # The same filter, measured again.

    results = run(folder)
    assert results.filters.loc[results.filters["counted"], "map"].tolist() == [
        "a.hdr",
        "second.hdr",
    ]
    assert len(results.particles) == 12
    maps = results.survey.particles.on_maps.groupby("map")
    first, *others = (analysed for name, analysed in maps if "second" not in name)
    assert len(others) == 3
    for other in others:
        assert other[SIZES].to_numpy() == pytest.approx(first[SIZES].to_numpy(), rel=1e-3)


def test_a_given_filter_is_not_taken_off_a_maps_particles(
    write_filter, small_library, run, tmp_path
):
    write_filter(tmp_path / "a.hdr")
    plain = run(tmp_path / "a.hdr").particles
    like_a_particle = small_library[small_library.labels == plain["polymer"][0]]
    assert run(tmp_path / "a.hdr", filter=like_a_particle).particles.equals(plain)


def test_convert_writes_mean_spectra(write_filter, run_command, model_file, tmp_path):
    write_filter(tmp_path / "in/river/a.hdr")
    table = tmp_path / "particles.csv"
    assert (
        run_command(
            "convert", tmp_path / "in", "--particles", "--model", model_file, "--out", table
        )[0]
        == 0
    )
    mapped, converted = (identify(source, model_file) for source in (tmp_path / "in", table))
    columns = ["id", "sample", "polymer", "counted"]
    assert converted[columns].equals(mapped[columns])


def test_the_real_map_has_one_particle(formats_dir, run):
    (particle,) = run(formats_dir / "envi").particles.itertuples()
    assert 350 < particle.length_um < 420  # It spans 14 to 16 pixels of 25 µm.
    assert particle.at_edge


def test_a_map_of_too_narrow_a_range_is_no_clean_sample(write_filter, run, tmp_path):
    axis, absorbance = write_filter(tmp_path / "in/river/a.hdr")[:2]
    (tmp_path / "in/lake").mkdir()
    kept = (axis > 1900) & (axis < 2400)
    narrow = envi_files(tmp_path / "in/lake/b.hdr", axis[kept], absorbance[..., kept])
    for path, content in narrow.items():
        path.write_bytes(content)
    results = run(tmp_path / "in")
    assert results.totals["sample"].unique().tolist() == ["river"]
    assert results.files.set_index("file").loc["lake/b.hdr", "fate"] == "refused"


def test_of_a_maps_copies_the_one_that_shows_most_is_counted(write_filter, run, tmp_path):
    axis, values = write_filter(tmp_path / "in/the whole filter.hdr")[:2]
    enlarged = values[:24, :30].repeat(2, axis=0).repeat(2, axis=1)
    files = envi_files(tmp_path / "in/a.hdr", axis, enlarged, 5)
    files |= envi_files(tmp_path / "in/b.hdr", axis[:150], values[..., :150], 10)
    for path, content in files.items():
        path.write_bytes(content)
    assert run(tmp_path / "in").filters.query("counted")["map"].tolist() == ["the whole filter.hdr"]
