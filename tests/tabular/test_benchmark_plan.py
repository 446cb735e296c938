import pytest

from polymerid.config import load_config
from polymerid.datasets import registry
from polymerid.errors import DataUnavailableError, InputError
from polymerid.workflow.benchmark_plan import benchmark_plans, choose_benchmarks


def chosen(monkeypatch, here, **changes):
    monkeypatch.setattr(registry, "is_available", here)
    config = load_config(changes)
    plans, notes = choose_benchmarks(config, benchmark_plans(config))
    return [plan.benchmark.name for plan in plans], " ".join(notes)


def test_bundled_sets_stand_in_only_when_nothing_can_be_had(monkeypatch):
    names, notes = chosen(monkeypatch, lambda name: False)
    assert names
    assert all(name.startswith("sklearn_") for name in names)
    assert all(words in notes for words in ("titanic", "polymerid data fetch", "sklearn_wine"))

    names, notes = chosen(monkeypatch, lambda name: name != "auto")
    assert not {"auto", "sklearn_wine"} & set(names)
    assert "polymerid data fetch auto`" in notes
    assert chosen(monkeypatch, lambda name: True)[1] == ""


@pytest.mark.parametrize("changes", [{"strict": True}, {"benchmark_settings": {"only": ["auto"]}}])
def test_a_strict_run_or_a_named_benchmark_is_never_left_out(monkeypatch, changes):
    with pytest.raises(DataUnavailableError, match="polymerid data fetch auto"):
        chosen(monkeypatch, lambda name: name != "auto", **changes)


def test_a_benchmark_is_switched_off(monkeypatch):
    names, _ = chosen(monkeypatch, lambda name: True, benchmarks={"ants": {"enabled": "false"}})
    assert "ants" not in names
    assert "titanic" in names


def files(**changes):
    plans = benchmark_plans(load_config(changes)).values()
    return {
        (plan.benchmark.name, kind): plan.part_files(kind)
        for plan in plans
        for kind in ("scores", "noisy")
    }


def test_a_change_reruns_what_depends_on_it_and_no_more(tmp_path):
    before = files()

    def redone(**changes):
        return {key for key, parts in files(**changes).items() if parts != before.get(key)}

    assert {kind for _, kind in redone(noise_levels=[0, 7])} == {"noisy"}
    assert redone(benchmarks={"auto": {"title": "Cars", "figures": {"tree": {}}}}) == set()
    fewer = {"protocols": {"fresh_splits": {"repeats": 3}}}
    assert redone(benchmarks={"wine_quality": fewer}) == {("wine_quality", "scores")}

    mine = {"mine": {"path": str(tmp_path / "t.csv"), "target": "y"}}
    with pytest.raises(InputError, match=r"there is no file .*t\.csv"):
        files(benchmarks=mine)
    (tmp_path / "t.csv").write_text("x,y\n")
    before = files(benchmarks=mine)
    (tmp_path / "t.csv").write_text("x,y\n1,2\n")
    assert redone(benchmarks=mine) == {("mine", "scores"), ("mine", "noisy")}
