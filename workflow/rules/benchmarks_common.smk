# What the benchmark rules are planned from.

from polymerid.reports.benchmarks.contents import BOOTSTRAP, FOLDER, entries_of, overview_entry
from polymerid.workflow.benchmark_plan import benchmark_plans, choose_benchmarks, overview_recipe

BENCHMARK_PLANS = or_exit(benchmark_plans, config)
BENCHMARK_SETTINGS = config["benchmark_settings"]
BENCHMARK_TABLES = f"{RESULTS}/benchmarks"
BENCHMARK_FIGURES = f"{RESULTS}/{FOLDER}"
BENCHMARK_WORK = f"{WORK}/benchmarks"

OVERVIEW = overview_recipe(config, RECIPES)
BOOTSTRAP_SETTINGS = BENCHMARK_SETTINGS["bootstrap"] | {"seed": config["seed"]}
# The figures that belong to no single benchmark.
GENERAL_FIGURES = [overview_entry(config["noise"]["kind"], OVERVIEW.model, OVERVIEW.transform)]
if BOOTSTRAP_SETTINGS.pop("enabled") and not BENCHMARK_SETTINGS["only"]:
    GENERAL_FIGURES.append(BOOTSTRAP)


@cache
def chosen_benchmarks():
    """The plans of those that run, and lines on those that cannot."""
    return or_exit(choose_benchmarks, config, BENCHMARK_PLANS)


def benchmark_parts(kind):
    return [
        file for planned in chosen_benchmarks()[0] for file in or_exit(planned.part_files, kind)
    ]


def chosen_figures():
    overview, *bootstrap = GENERAL_FIGURES
    own = [entry for planned in chosen_benchmarks()[0] for entry in entries_of(planned.benchmark)]
    return [overview, *own, *bootstrap]


def figure_files(entries):
    stems = [f"{BENCHMARK_FIGURES}/{entry.name}" for entry in entries]
    return [f"{stem}.{suffix}" for stem in stems for suffix in ("pdf", "png", "csv")]


def overview_spectra():
    """For each file of FTIR scores that the overview reads, its library."""
    return {
        file: {
            "dataset": library,
            "source": "simulated FTIR" if PLANS[library].entry.source == SIMULATED else "FTIR",
        }
        for library in study_libraries()
        for file in PLANS[library].part_files(OVERVIEW)
    }


def require_real_data():
    """Only a check: if all the real data is here, an ordinary run already uses it."""
    strict = config | {"strict": True}
    chosen_libraries(strict)
    choose_benchmarks(strict, BENCHMARK_PLANS)
    return []


def benchmark_targets():
    done = f"The benchmarks are in {BENCHMARK_TABLES}/summary.csv; datasets.csv says how each was read."
    RUN.notes["benchmarks"] = "\n".join([done, *chosen_benchmarks()[1]])
    datasets = [dataset for planned in BENCHMARK_PLANS.values() for dataset in planned.datasets]
    if missing := [dataset for dataset in datasets if not registry.is_available(dataset)]:
        RUN.notes["benchmarks"] += f"\nData is missing because {registry.obstacles(*missing)}."
    contents = rules.draw_benchmark_overview.output.contents
    return [*rules.summarise_benchmarks.output.tables, contents, *figure_files(chosen_figures())]
