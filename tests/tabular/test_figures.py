import pytest

from polymerid.reports.benchmarks.contents import figure_group
from polymerid.reports.benchmarks.drawing import DRAWERS
from polymerid.tabular.declarations import FIGURE_KINDS, parse_benchmark
from polymerid.tabular.exhibits import Exhibits
from polymerid.tabular.loading import make_table
from polymerid.tabular.scoring import score_benchmark

DECLARED = {
    "path": "table.csv",
    "features": ["size", "colour"],
    "models": {
        "forest": {"settings": {"n_estimators": 5}},
        "tuned": {"grid": {"max_depth": [2, None], "n_estimators": [2, 4]}},
    },
    "protocols": {
        "fresh_splits": {"repeats": 2},
        "sizes": {"repeats": 2, "tree_counts": [1, 3], "models": ["forest"]},
    },
    "figures": {kind: {} for kind in FIGURE_KINDS}
    | {
        "refits": {"tree_counts": [1, 2]},
        "tuning_grid": {"models": ["tuned"]},
        "tree_counts": {"protocol": "sizes"},
    },
}


@pytest.mark.parametrize(
    ("target", "unsuited"), [("price", {"roc_curve"}), ("grade", {"fits", "refits"})]
)
def test_every_kind_of_figure_is_drawn_and_captioned(frame, target, unsuited):
    frame.loc[::17, "size"] = None
    benchmark = parse_benchmark("mine", DECLARED | {"target": target})
    table = make_table(frame, benchmark.data)
    exhibits = Exhibits(benchmark, table, 0, score_benchmark(benchmark, table, 0))
    for entry in figure_group(benchmark).entries:
        assert entry.title
        assert entry.caption
        if entry.kind not in unsuited:
            figure = DRAWERS[entry.kind](exhibits.tabulate(benchmark.figures[entry.kind]))
            assert figure.axes[0].has_data()
