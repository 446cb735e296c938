from pathlib import Path

import pytest

from polymerid.errors import InputError
from polymerid.storage.files import write_text
from polymerid.storage.folders import visible_files, walk
from polymerid.storage.outputs import Kind, check_output, make_room, starts_like


def rewrite(path, text):
    notes = make_room([path])
    write_text(text, path)
    return notes


def texts(folder):
    return {path.name: path.read_text() for path in visible_files(folder)}


def test_only_a_result_as_it_was_written_is_replaced(tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text("another program's")
    assert "not on record" in rewrite(path, "first")[0]
    assert rewrite(path, "second") == []
    path.write_text("edited")
    assert "was edited, so it was kept as counts.kept-2.csv" in rewrite(path, "third")[0]
    assert texts(tmp_path) == {
        "counts.csv": "third",
        "counts.kept-1.csv": "another program's",
        "counts.kept-2.csv": "edited",
    }


@pytest.mark.parametrize("step", ["replace", "write_text"])
def test_a_run_that_dies_around_the_rename_leaves_a_result_on_record(tmp_path, monkeypatch, step):
    path, real = tmp_path / "counts.csv", getattr(Path, step)
    rewrite(path, "first")

    def dying(self, *arguments, **options):
        if step == "replace" or self.suffix == ".sha256":
            raise KeyboardInterrupt
        return real(self, *arguments, **options)

    monkeypatch.setattr(Path, step, dying)
    with pytest.raises(KeyboardInterrupt):
        rewrite(path, "second")
    assert make_room([path]) == []


def test_an_input_is_known_under_any_name(tmp_path):
    (tmp_path / "lab").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "lab/river").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/t.csv").write_text("id,600")
    table = Kind("a table", starts_like(b"id,"))
    check_output(tmp_path / "elsewhere/t.csv", table)
    with pytest.raises(InputError, match="is an input"):
        check_output(tmp_path / "elsewhere/t.csv", table, [tmp_path / "lab"])


def test_a_folder_goes_by_its_own_name_and_loops_end(tmp_path):
    (tmp_path / "in/river").mkdir(parents=True)
    (tmp_path / "in/river/p.csv").touch()
    for link, target in {"latest": "river", "river/up": "../..", "self": "self"}.items():
        (tmp_path / "in" / link).symlink_to(target)
    assert {entry.name: entry.kind for entry in walk(tmp_path / "in")} == {
        "latest": "link",
        "river": "folder",
        "river/p.csv": "file",
        "river/up": "link",
        "self": "broken",
    }
