"""The pieces that every rule is made of: its call, its files and its resources."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from polymerid.fingerprints import code_version, digest

# Every value is quoted, and the function and its settings travel as data.
RUN_JOB = "polymerid_job {params.call:q} {threads} <<< {params.files:q} > {log:q} 2>&1"


def call(function: str, *, uses: Sequence[str] = (), also: Any = None, **settings: Any) -> str:
    """A job's `params.call`. Snakemake reruns the job when it changes.

    Args:
        function: "module:name".
        uses: the import paths of the user's own steps that it runs.
        also: anything else that it depends on, such as an input's checksum.
        settings: the function's arguments, beside its files.
    """
    code = digest(also, code_version(*uses))
    return json.dumps({"function": function, "settings": settings, "code": code})


def in_rule_name(name: str) -> str:
    """A user's name, or its digest if it is not plain: executors put rules' names in commands."""
    return name if re.fullmatch(r"\w+", name, re.ASCII) else digest(name)


def named_files(wildcards: Any, input: Any, output: Any) -> str:
    """A job's `params.files`: its named inputs and outputs."""
    return json.dumps(dict(input.items()) | dict(output.items()))


def sized(base: float, per_input_mb: float = 0) -> Callable[..., int]:
    """A resource that grows with the job's input, and doubles at each retry."""

    def amount(wildcards: Any, input: Any, attempt: int) -> int:
        return for_attempt(base + per_input_mb * input.size_mb, attempt)

    return amount


def for_attempt(amount: float, attempt: int) -> int:
    return math.ceil(amount * 2 ** (attempt - 1))


def unpacked_megabytes(files: Iterable[Path], packed: Collection[str]) -> float:
    """The files' size, where one with a suffix of `packed` counts five times."""
    sizes = (file.stat().st_size * (5 if file.suffix.lower() in packed else 1) for file in files)
    return sum(sizes) / 1e6
