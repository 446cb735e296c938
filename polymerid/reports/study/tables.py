"""Reading a study's results back, with every name as the user wrote it."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from polymerid.reports.wording import significant

RECIPE = ["model", "transform"]
IDENTITY = [*RECIPE, "augmentation"]
# A class may be called "NA" or "1".
_NAMES = (
    *IDENTITY,
    "other_model",
    "other_transform",
    "id",
    "class",
    "predicted",
    "test_library",
    "disturbance",
)
# What `write_table` puts before a name that a spreadsheet would run.
_ESCAPED = r"^'([=@\t\r+-])"


class StudyTables:
    """The tables in one library's results folder. `noise_kind` says what a level means."""

    def __init__(self, folder: str | Path, noise_kind: str) -> None:
        self._folder = Path(folder)
        self.noise_kind = noise_kind

    def __getitem__(self, name: str) -> pd.DataFrame:
        """The table NAME.csv. In each, noise levels come from least to most noise."""
        table = pd.read_csv(
            self._folder / f"{name}.csv",
            dtype=dict.fromkeys(_NAMES, "str"),
            keep_default_na=False,
            na_values=[""],
        )
        for column in table.columns.intersection(["id", "class", "predicted", "test_library"]):
            table[column] = table[column].str.replace(_ESCAPED, r"\1", regex=True)
        return table

    @cached_property
    def facts(self) -> dict[str, Any]:
        return json.loads((self._folder / "library.json").read_text(encoding="utf-8"))

    @cached_property
    def amplitudes(self) -> dict[float, str]:
        """Each level's amplitude in absorbance: the limit of the noise, or if Gaussian its SD."""
        # library.json has them before any score exists. `run_study` and older results lack that.
        pairs = self.facts.get("noise") or self["kappa"].to_dict("records")
        return {pair["noise"]: significant(pair["noise_amplitude"], 2) for pair in pairs}

    @property
    def noise_title(self) -> str:
        """The label of an axis whose ticks give each level above its amplitude."""
        if self.noise_kind == "gaussian":
            return "Signal-to-noise ratio\nNoise SD (absorbance)"
        word = "Drift" if self.noise_kind == "drift" else "Noise"
        return f"{word} level\nAmplitude (± absorbance)"

    def level_text(self, level: float) -> str:
        """A level under the heading `noise_title`."""
        return "no noise" if self.noise_kind == "gaussian" and not level else f"{level:g}"

    def level_name(self, level: float) -> str:
        """A level on its own."""
        if self.noise_kind == "gaussian":
            return f"SNR {level:g}" if level else "no noise"
        return f"{'drift' if self.noise_kind == 'drift' else 'noise'} {level:g}"

    def level_with_amplitude(self, level: float, between: str = " ") -> str:
        sign = "SD " if self.noise_kind == "gaussian" else "±"
        amplitude = f"{between}({sign}{self.amplitudes[level]})" if level else ""
        return self.level_name(level) + amplitude

    def largest_classes(self, count: int) -> list[str]:
        """At most `count` classes, in the library's order."""
        sizes = self.facts["classes"]
        kept = set(sorted(sizes, key=sizes.get, reverse=True)[:count])
        return [name for name in sizes if name in kept]
