"""What `polymerid identify` writes, for Python and the workflow to call too."""

from pathlib import Path
from typing import Any

from polymerid.identification.answers import Paths
from polymerid.identification.loading import ModelSource
from polymerid.identification.results import Results, write_results
from polymerid.reports.identification import write_report


def analyse(paths: Paths, out: str | Path, model: ModelSource = None, **options: Any) -> Results:
    """Write the tables and the report into `out`. For the options, see `write_results`."""
    results = write_results(paths, out, model, **options)
    write_report(results)
    return results
