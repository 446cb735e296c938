import pandas as pd
from runs import run


def test_a_correction_reruns_only_the_counts_and_keeps_to_its_spectrum(
    write_particles, model_file, tmp_path
):
    def groups():
        run(tmp_path, {"identify": settings}, "identify")
        table = pd.read_csv(out / "groups.csv").query("count > 0")
        drawn = pd.read_csv(out / "figures/composition.csv").set_index("polymer")["count"]
        assert drawn[table["polymer"]].tolist() == table["count"].tolist()
        return dict(table[["polymer", "count"]].to_numpy())

    write_particles(tmp_path / "in", {"river/a.csv": "PE", "river/b.csv": "PET"})
    settings = {"folders": ["in"], "model": str(model_file), "by": "sample"}
    out = tmp_path / "results/identify"
    store = out / "results.polymerid"
    assert groups() == {"PE": 1, "PET": 1}
    written = store.stat().st_mtime_ns
    (out / "corrections.csv").write_text("id,polymer\nriver/a.csv,PP\n")
    assert groups() == {"PP": 1, "PET": 1}
    assert store.stat().st_mtime_ns == written
    (out / "corrections.csv").write_text("id,polymer\nriver/a.csv,PP\nriver/b.csv,PA\n")
    write_particles(tmp_path / "in", {"river/b.csv": "PS"})
    assert groups() == {"PP": 1, "PS": 1}
