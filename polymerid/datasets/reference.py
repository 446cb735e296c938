"""Published figures, published test rows and class tables that ship with the package."""

from pathlib import Path


def reference_path(name: str) -> Path:
    """Where a packaged table lies, such as "ftir_kappa_published.csv" or "test_rows/auto.txt"."""
    return Path(__file__).with_name("reference_tables") / name
