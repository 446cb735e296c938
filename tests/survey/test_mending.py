"""Seeing and mending maps from Python. The maps are simulated, and have rectangles as particles."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from polymerid import InputError, analyse, count, open_map, open_results, train
from polymerid.io import read_spectra, write_spectra
from polymerid.io.map_files import read_photograph
from polymerid.maps import pictures
from polymerid.maps.edits import sizes_of
from polymerid.maps.simulation import envi_files
from polymerid.reports.survey import map_figure
from polymerid.spectra import MapGeometry

MAP = "river/map.hdr"
# Rows and columns, at 10 µm a pixel.
BAR, LEFT, RIGHT = np.s_[4:12, 4:24], np.s_[24:32, 4:12], np.s_[24:32, 20:28]
PARTICLES = [("PE", BAR), ("PS", LEFT), ("PS", RIGHT)]


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def at(results, x, y):
    """The id of the particle on a pixel."""
    return f"{MAP}#{results.labels(MAP)[y, x]}"


def row(results, particle):
    return results.particles.set_index("id").loc[particle]


def counts(results):
    return results.counts.query("count > 0").set_index("polymer")["count"].to_dict()


@pytest.fixture
def write_map(small_library, tmp_path):
    def write(particles=PARTICLES, name=MAP, seed=0):
        axis = small_library.wavenumbers[::2]
        values = np.random.default_rng(seed).normal(0.05, 0.002, (40, 48, len(axis)))
        for polymer, place in particles:
            spectrum = small_library.absorbance[small_library.labels == polymer][0, ::2]
            values[place] += 0.6 * spectrum / spectrum.max()
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        for path, content in envi_files(tmp_path / "in" / name, axis, values, 10).items():
            path.write_bytes(content)

    return write


@pytest.fixture
def run(model_file, tmp_path):
    return lambda model=model_file: analyse(tmp_path / "in", tmp_path / "out", model, write=False)


@pytest.fixture
def mapped(write_map, run):
    write_map()
    with open_map(run(), MAP) as opened:
        assert counts(opened.results) == {"PE": 1, "PS": 2}
        yield opened


def test_each_edit_reaches_sizes_and_counts_and_can_be_undone(mapped):
    before = mapped.results
    halves = mapped.split(at(before, 5, 5), [(10, 0), (10, 40)], "Zoë", "two flakes")
    sizes = sorted(row(mapped.results, half)[["area_um2", "x_um"]].tolist() for half in halves)
    assert sizes == [[4800, 70], [11200, 170]]
    joined = mapped.join([at(before, 5, 25), at(before, 21, 25)])
    assert row(mapped.results, joined)["length_um"] == pytest.approx(np.hypot(240, 80), 0.01)
    assert counts(mapped.results) == {"PE": 2, "PS": 1}
    mapped.leave_out(box(0, 20, 48, 40))

    results = count(before.folder)
    assert counts(results) == {"PE": 2}
    assert results.sizes["count"].sum() == 2
    assert set(results.particles["outlined_by"]) == {"analyst"}
    assert results.filters.loc[0, ["pixels", "area_mm2"]].tolist() == pytest.approx([960, 0.096])
    assert results.maps.set_index("polymer")["share"]["PE"] == pytest.approx(160 / 960)
    assert "split a particle (1)" in (before.folder / "methods.txt").read_text()

    mapped.undo(1)
    assert counts(mapped.results) == {"PE": 1}
    mapped.undo()
    mapped.undo()
    after = count(before.folder)
    pd.testing.assert_frame_equal(after.particles, before.particles)
    pd.testing.assert_frame_equal(after.filters, before.filters)
    assert (after.labels(MAP) == before.labels(MAP)).all()
    log = pd.read_csv(before.folder / "decisions.csv")
    assert log["step"].tolist() == [1, 2, 3, 4, 5, 6]
    undos = [f"undo of step {step}" for step in (1, 3, 2)]
    assert log["action"].tolist() == ["split", "join", "leave out", *undos]
    assert log.loc[0, ["id", "reviewer", "note"]].tolist() == [MAP, "Zoë", "two flakes"]


def test_a_typed_row_keeps_its_place_before_an_edit(mapped):
    folder, bar = mapped.results.folder, at(mapped.results, 5, 5)
    (folder / "corrections.csv").write_text(f"id,polymer\n{bar},PVC\n")
    mapped.leave_out(box(0, 20, 48, 40))
    results = open_results(folder).undone()
    assert counts(results) == {"PVC": 1, "PS": 2}
    results = results.undone()
    assert counts(results) == {"PE": 1, "PS": 2}
    actions = ["", "leave out", "undo of step 2", "undo of step 1"]
    assert results.decisions["action"].tolist() == actions


def test_a_particle_on_a_residue_is_named_against_that_residue(write_map, run):
    write_map([("CELLULOSE", np.s_[2:26, 2:26]), ("PP", np.s_[10:16, 10:16])])
    mapped = open_map(run(), MAP)
    new = mapped.add(box(10, 10, 16, 16))
    added = row(mapped.results, new)
    assert added[["polymer", "pixels", "decided_by"]].tolist() == ["PP", 36, "model"]
    assert counts(mapped.results)["PP"] == 1


def test_a_particle_that_is_added_within_its_like_counts_once(write_map, run):
    write_map([("PE", np.s_[4:14, 4:14])])
    mapped = open_map(run(), MAP)
    mapped.add(box(5, 5, 11, 11))
    assert mapped.results.particles[["polymer", "pixels"]].to_numpy().tolist() == [["PE", 36]]


def test_a_bent_fibre_that_was_joined_across_a_gap_is_sized_along_its_curve():
    labels = np.zeros((50, 50), int)
    labels[5:7, 5:45] = labels[8:48, 43:45] = 1
    assert sizes_of(labels, [1], (10, 10))["fibre_length"][1] == pytest.approx(800, 0.03)


def test_a_particle_that_keeps_half_is_measured_again(mapped):
    bar = at(mapped.results, 5, 5)
    mapped.leave_out(box(18, 0, 48, 20))
    assert row(mapped.results, bar)[["pixels", "at_edge"]].tolist() == [14 * 8, True]
    mapped.leave_out(box(12, 0, 48, 20))
    assert counts(mapped.results) == {"PS": 2}
    assert mapped.results.identifications.set_index("id")["analyst"][bar] == "removed"


def test_edits_and_their_names_survive_another_model(mapped, run, small_library, tmp_path):
    first = mapped.results
    mapped.results = first.corrected({at(first, 5, 5): "PVC"})
    mapped.split(at(first, 5, 5), [(10, 0), (10, 40)])
    mapped.join([at(first, 5, 25), at(first, 21, 25)])
    results = mapped.results.corrected({at(mapped.results, 20, 5): "PA"})
    assert counts(results) == {"PE": 1, "PA": 1, "PS": 1}
    assert results.decisions["polymer"].tolist() == ["PVC", "", "", "PA"]

    kept = np.isin(small_library.labels, ["PE", "CELLULOSE"])
    (tmp_path / "in/river").rename(tmp_path / "in/lake")
    again = run(train(small_library[kept], method="correlation", folds=0))
    particles = again.particles.set_index("pixels")
    assert particles.loc[[48, 112], "polymer"].tolist() == ["PE", "PA"]
    assert particles.loc[128, "polymer"] != "PS"  # The new model does not know it.
    assert particles["sample"].tolist() == ["lake"] * 3
    assert len(again.spectra()) == 3


def test_edits_wait_for_their_own_measurement(mapped, write_map, run):
    mapped.leave_out(box(0, 0, 48, 20))
    write_map(seed=1)
    with pytest.raises(InputError, match="has changed since it was identified"):
        mapped.pixel(5, 5)
    other = run()
    assert counts(other) == {"PE": 1, "PS": 2}
    assert any("Edits of maps kept but not applied" in note for note in other.notes)
    write_map()
    assert counts(run()) == {"PS": 2}


def test_an_edit_does_not_pass_to_an_equal_map_of_another_sample(write_map, run, tmp_path):
    write_map()
    write_map(name="lake/map.hdr")
    (tmp_path / "in/samples.csv").write_text("sample\nriver\nlake\n")
    open_map(run(), MAP).leave_out(box(0, 0, 48, 40))
    assert run().particles["sample"].tolist() == ["lake"] * 3
    shutil.rmtree(tmp_path / "in/river")
    assert run().particles["sample"].tolist() == ["lake"] * 3


def test_a_particle_can_be_added_to_an_empty_filter(write_map, run, small_model):
    write_map([])
    mapped = open_map(run(small_model), MAP, small_model)
    mask = np.zeros((40, 48), bool)
    mask[LEFT] = True
    added = mapped.add(mask)
    mapped.results.corrected({added: "RUBBER"})
    results = count(mapped.results.folder)
    assert (counts(results), row(results, added)["area_um2"]) == ({"RUBBER": 1}, 6400)


def test_without_the_file_particles_are_still_joined_and_split(mapped, tmp_path):
    shutil.rmtree(tmp_path / "in")
    mapped = open_map(tmp_path / "out", MAP)
    parts = mapped.split(at(mapped.results, 5, 5), [(10, 0), (10, 40)])
    mapped.results.corrected({parts[1]: "PP"})
    assert counts(open_results(tmp_path / "out")) == {"PE": 1, "PP": 1, "PS": 2}
    with pytest.raises(InputError, match=f"This needs {MAP}, but it is no longer in"):
        mapped.add(box(30, 30, 35, 35))


def test_faulty_edits_are_refused_and_save_nothing(mapped):
    bar = at(mapped.results, 5, 5)
    for edit, message in [
        (lambda: mapped.add([(1, 1), (2, 2)]), "three or more points"),
        (lambda: mapped.add(box(50, 50, 60, 1e30)), "holds no measured pixel"),
        (lambda: mapped.join([bar, bar]), "two or more"),
        (lambda: mapped.join([bar, f"{MAP}#9"]), "has no particle"),
        (lambda: mapped.join([bar, "other"]), "has no particle"),
        (lambda: mapped.split(bar, [(30, 0), (30, 9)]), "does not cross"),
        (mapped.undo, "nothing to undo"),
        (lambda: mapped.pixel(48, 0), "has no pixel"),
        (lambda: mapped.picture(9000), "no band at 9000"),
        (lambda: mapped.picture("photograph"), "holds no photograph"),
    ]:
        with pytest.raises(InputError, match=message):
            edit()
    assert open_results(mapped.results.folder).decisions.empty


def test_an_exclusion_leaves_the_other_shares_as_they_were(mapped):
    results = mapped.results.corrected({at(mapped.results, 5, 5): "excluded"})
    shares = results.maps.set_index("polymer")["share"].to_dict()
    assert shares == pytest.approx({"PS": 128 / 1920, "empty": 1632 / 1920})


def test_pixels_and_pictures_show_what_was_measured(mapped):
    answers = [mapped.pixel(x, y).table["polymer"][0] for x, y in [(20, 5), (5, 25), (5, 20)]]
    assert answers == ["PE", "PS", "unknown"]
    total, aromatic = (np.asarray(mapped.picture(what).image()) for what in ("total", 698))
    assert max(total[BAR].max(), total[LEFT].max()) < total[34:].min()
    assert aromatic[LEFT].max() < aromatic[BAR].min()


def test_a_map_that_is_a_table_can_be_looked_at(mapped, run, tmp_path):
    write_spectra(read_spectra(tmp_path / "in" / MAP), tmp_path / "in/river/table.parquet")
    (tmp_path / "in" / MAP).unlink()
    (tmp_path / "in" / MAP).with_suffix(".dat").unlink(missing_ok=True)
    results = run()
    with open_map(results, results.filters["map"][0]) as table:
        assert table.pixel(5, 25).table["polymer"][0] == "PS"


def test_three_marks_can_mirror_a_photograph_and_two_keep_its_shape():
    marks = np.array([(0, 0), (100, 0), (0, 50)])
    mirrored = pictures.placement_by_marks((100, 50), marks, [(10, 0), (0, 0), (10, 5)], (1, 1))
    assert mirrored == pytest.approx([-0.1, 0, 0, 0.1, 10, 0], abs=1e-9)
    # The map's pixels are twice as high as wide.
    upright = pictures.placement_by_marks((100, 50), marks[:2], [(0, 0), (10, 0)], (5, 10))
    assert upright == pytest.approx([0.1, 0, 0, 0.05, 0, 0], abs=1e-9)


def test_an_omnic_map_lies_in_the_middle_of_its_photograph(formats_dir):
    path = formats_dir / "omnic_map/small_Omnic.map"
    image, corners = read_photograph(path, MapGeometry("", 2, 2))
    assert corners.mean(axis=0) == pytest.approx([1, 1])
    across, _, _, down, *_ = pictures.placement_between(image.size, corners)
    assert across == pytest.approx(-down, 0.01)  # The camera's pixels are square.


def test_a_turned_photograph_lies_under_the_outlines_of_the_figure(mapped):
    scene = np.full((400, 480, 3), 255, np.uint8)
    scene[40:120, 40:240] = (255, 0, 0)  # The bar.
    file = io.BytesIO()
    Image.fromarray(np.rot90(scene)).save(file, "TIFF")
    on_map = np.array([(4, 4), (28, 32)])
    marks = [(y, 480 - x) for x, y in 10 * on_map]
    mapped.set_photograph(file, marks, on_map)
    mapped.show_in_figure("photograph")
    (data,) = map_figure.figure_data(open_results(mapped.results.folder))
    figure = map_figure.draw(**data.arguments)
    file = io.BytesIO()
    figure.savefig(file, dpi=300, format="png")

    drawn = np.asarray(Image.open(file), int)
    is_red = (drawn[..., 0] > 230) & (drawn[..., 1] < 30)
    is_blue = abs(drawn[..., :3] - (0x00, 0x72, 0xB2)).max(axis=2) < 10  # The outline of PE.
    y, x = np.nonzero(is_red)
    assert np.ptp(x) / np.ptp(y) == pytest.approx(20 / 8, 0.06)
    assert is_blue[y.min() - 8 : y.min(), int(x.mean())].any()
    assert is_blue[int(y.mean()), x.max() : x.max() + 8].any()


def test_marks_in_one_line_and_files_that_are_no_images_are_refused(mapped):
    with pytest.raises(InputError, match="in one line"):
        pictures.placement_by_marks(
            (99, 99), [(0, 0), (40, 40), (90, 90)], box(0, 0, 9, 9)[:3], (1, 1)
        )
    with pytest.raises(InputError, match="cannot be used as a photograph"):
        mapped.set_photograph(io.BytesIO(b"<svg/>"), [], [])
