import os

import pandas as pd
import pytest
from runs import run

from polymerid import analyse
from polymerid.config import load_config
from polymerid.errors import InputError
from polymerid.maps.examined import read_examined
from polymerid.workflow.identify_plan import IdentifyPlan


def plan(settings, **others):
    return IdentifyPlan(load_config({"identify": settings, **others}))


def test_the_rule_identifies_the_named_folders(write_particles, model_file, tmp_path):
    write_particles(tmp_path / "Léa's day", {"river/a.csv": "PE", "blank/b.csv": "PET"})
    run(tmp_path, {"identify": {"folders": ["Léa's day"], "model": str(model_file)}}, "identify")
    table = pd.read_csv(tmp_path / "results/identify/identifications.csv", index_col="sample")
    assert table["polymer"].to_dict() == {"river": "PE", "blank": "PET"}


def test_each_map_is_a_job_with_the_commands_numbers(write_filter, model_file, tmp_path):
    for seed, name in enumerate(("river/a.hdr", "lake/a.hdr")):
        write_filter(tmp_path / "in" / name, seed, pixel_size=None)
    (tmp_path / "in/lake/broken.fsm").write_text("not a map")
    settings = {"folders": ["in"], "model": str(model_file), "pixel_size": 7}
    run(tmp_path, {"identify": settings}, "identify")
    saved = [read_examined(file)[1] for file in (tmp_path / "results/work/maps").glob("*.zip")]
    assert sorted(map(len, saved)) == [0, 1, 1]
    analyse(tmp_path / "in", tmp_path / "out", model_file, pixel_size=7)
    for name in ("particles.csv", "counts.csv", "filters.csv", "files.csv", "refused.csv"):
        ours, theirs = (tmp_path / out / name for out in ("results/identify", "out"))
        assert ours.read_text() == theirs.read_text()


def test_only_a_changed_map_runs_again(write_filter, write_particles, tmp_path):
    def calls():
        planned = plan(str(tmp_path))
        return [planned.map_call(name) for name in planned.maps]

    write_filter(tmp_path / "a.hdr")
    write_filter(tmp_path / "b.hdr")
    first, second = calls()
    write_particles(tmp_path, {"single.csv": "PE"})
    os.utime(tmp_path / "b.dat", (0, 0))
    assert calls()[0] == first
    assert calls()[1] != second


def test_the_job_changes_with_the_files(write_particles, tmp_path):
    folder = str(write_particles(tmp_path, {"a.csv": "PE"}))
    before = plan(folder).call
    assert plan([folder]).call == plan({"folders": folder}).call == before
    write_particles(tmp_path, {"a.csv": "PP"})
    assert plan(folder).call != before


def test_mistakes_stop_the_run_before_any_job(tmp_path):
    assert "identify=FOLDER" in run(tmp_path, {}, "identify", succeeds=False)
    with pytest.raises(InputError, match="no file or folder"):
        plan(str(tmp_path / "absent")).check_inputs()
    with pytest.raises(InputError, match="holds the workflow's results"):
        plan(str(tmp_path), results=str(tmp_path / "results")).check_inputs()
