"""The arguments of `analyse` as the page's settings, and as a command."""

from __future__ import annotations

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from polymerid.datasets.names import MODELS, PREFIX
from polymerid.io import ReadOptions
from polymerid.io.names import printable_name
from polymerid.survey.settings import SIZE_CLASSES, Counting

Settings = dict[str, Any]  # Some of `model`, `threshold`, `pixel_size` and `unit`.


def settings_of(arguments: dict[str, Any]) -> Settings:
    options = arguments.get("options") or ReadOptions()
    return {
        "model": str(arguments.get("model", "")).removeprefix(PREFIX),
        "threshold": arguments.get("threshold"),
        "pixel_size": options.pixel_size,
        "unit": options.unit,
    }


def with_settings(arguments: dict[str, Any], settings: Settings) -> dict[str, Any]:
    chosen = settings_of(arguments) | settings
    options = arguments.get("options") or ReadOptions()
    options = replace(options, pixel_size=chosen["pixel_size"], unit=chosen["unit"] or None)
    model = {"model": model_named(chosen["model"])} if chosen["model"] else {}
    return arguments | model | {"threshold": chosen["threshold"], "options": options}


def model_named(name: str) -> str | Path:
    return PREFIX + name if name in MODELS else Path(name)


def as_command(arguments: dict[str, Any], counting: Counting, out: Path) -> str:
    options, limits = arguments["options"], counting.size_classes
    given = [
        ("out", out),
        *((name, arguments[name]) for name in ("model", "method", "threshold", "folders")),
        *((name, path) for name in ("samples", "filter") for path in arguments[name] or ()),
        *((name, getattr(options, name)) for name in ("unit", "axis_unit", "pixel_size", "grid")),
        *(("by", column) for column in counting.by),
        ("size_classes", None if limits == SIZE_CLASSES else ",".join(map(str, limits))),
    ]
    words = ["polymerid", "identify", *arguments["paths"]]
    for name, value in given:
        if value is not None:
            words += [f"--{name.replace('_', '-')}", value]
    return shlex.join(printable_name(str(word)) for word in words)
