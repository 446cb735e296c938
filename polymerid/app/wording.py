"""The library's messages name options and paths. Here they get the names of the app's controls."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from polymerid.app.workspace import SPECTRA, UNPACKED
from polymerid.io.names import printable_name

# What a message tells a user of the command line, and the same in the app. The longest come first.
CONTROLS = {
    "run `polymerid count --missing forget`": "choose “Forget”",
    "`polymerid count --missing restore`": "“Put back”",
    "`--missing forget`": "“Forget”",
    "run `polymerid identify` again": "identify the survey again",
    "`polymerid identify --out` writes one": "Choose “Read this folder” to identify its spectra",
    "Run `polymerid identify` again": "Choose the folder of its spectra under Start",
    "`polymerid train --method`": "a method of its own, which the app cannot do",
    "`polymerid train`": "“Train a new model”",
    "with `polymerid serve`": "under Review",
    "Give one with --samples": "To use one, drop it on the table under Samples",
    "Give it with --samples": "Drop it on the table under Samples",
    "choose with --samples": "take one into the table",
    "count again with --samples": "fill in the table under Samples",
    "leave out --folders": "clear “Folder levels”",
    "add --folders": "set “Folder levels” to",
    "give --grid": "set “Map grid” to",
    "give --unit": "set “Unit” to",
    "--folders": "“Folder levels”",
    "--grid": "“Map grid”",
    "--axis-unit": "“Axis unit”",
    "--unit": "“Unit”",
    "--pixel-size": "“Pixel size”",
    "--by": "“Group by”",
}

_PHRASE = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, CONTROLS))})(?![\w-])")


def in_app_words(text: str, work: Path) -> str:
    """A file in the working folder `work` goes by the name under which the user knows it."""
    inside = rf"models/|[^/\n]+/(({SPECTRA}|{UNPACKED})/|[^/\n]+ results/(sheets/)?)?|"
    text = re.sub(rf"{re.escape(printable_name(work))}/({inside})", "", text)
    return _PHRASE.sub(lambda found: CONTROLS[found[0]], text)


def view_in_app_words(view: Any, work: Path) -> Any:
    """With its notes, and what it says of files that gave no particle, reworded."""
    if not isinstance(view, dict):
        return view
    view = dict(view)
    if "notes" in view:
        view["notes"] = [in_app_words(note, work) for note in view["notes"]]
    for files, why in (("refused", "cause"), ("left_out", "reason")):
        if files in view:
            view[files] = [file | {why: in_app_words(file[why], work)} for file in view[files]]
    return view
