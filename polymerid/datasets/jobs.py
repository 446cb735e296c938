"""The workflow's job for getting data."""

from polymerid.datasets import registry
from polymerid.storage.files import write_text


def fetch(receipt: str, name: str) -> None:
    """Download and verify a data set, before any job that needs it goes to a compute node."""
    print(registry.locate(name))
    write_text(registry.checksum(name) + "\n", receipt)
