"""Which folders without spectra are samples in which nothing was found."""

from __future__ import annotations

from posixpath import basename, dirname

from polymerid.io.listing import PICTURE
from polymerid.storage.folders import folders_around, with_folders_around
from polymerid.survey.samples.names import (
    has_blank_word,
    is_blank_name,
    is_side_folder,
)
from polymerid.survey.samples.placement import Placement


def empty_samples(placement: Placement, backups: set[str], has_sheet: bool) -> dict[str, str]:
    """The sample of each folder that has no spectra, but is a sample."""
    tree, inventory = placement.tree, placement.tree.inventory
    with_spectra = with_folders_around(tree.filled)
    samples_found = set(map(placement.of_folder, tree.filled)) - {tree.top}
    files = {file: why for file, why in inventory.passed_over.items() if "/." not in file}
    # A folder with other files serves another purpose. But where there is no sheet, pictures
    # may show the filter of a clean sample.
    pictures = [file for file, why in files.items() if why == PICTURE and not has_sheet]
    with_other_files = with_folders_around([*files, *inventory.results]) - with_folders_around(
        pictures
    )

    def is_own_sample(folder: str) -> bool:
        name, parent, around = basename(folder), dirname(folder), folders_around(folder)
        if folder in with_spectra or folder in inventory.results or not backups.isdisjoint(around):
            return False
        sample, outer = placement.of_folder(folder), placement.of_folder(parent)
        if sample == outer:
            return False
        if placement.is_listed(sample) and not is_side_folder(basename(parent)):
            return True
        if any(is_side_folder(basename(path)) for path in around if path not in with_spectra):
            return False
        if has_blank_word(name):
            return True
        if outer in samples_found or folder in with_other_files:
            return False
        return not is_blank_name(outer) or parent in with_spectra or placement.stands_apart(folder)

    empty = {name: placement.of_folder(name) for name in filter(is_own_sample, inventory.folders)}
    # A folder around such samples is not a sample itself, but a listed one can hold its blank.
    outers = with_folders_around(map(dirname, empty))
    return {
        folder: sample
        for folder, sample in empty.items()
        if folder not in outers or placement.is_listed(sample)
    }
