"""The workflow's settings: the shipped defaults, a user's changes, and the schemas' checks."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from polymerid.errors import InputError, unknown_name

Config = dict[str, Any]

DEFAULT_FILES = ("config.yaml", "benchmarks.yaml")
_SPELLINGS = {"None": "null", "yes": "true", "no": "false"}


def workflow_folder() -> Path:
    """A wheel carries the checkout's workflow inside the package. In a checkout it lies beside."""
    package = Path(__file__).parent
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parent


def load_config(changes: Mapping[str, Any] | None = None) -> Config:
    """The defaults with `changes` laid over them, checked. Mappings merge; lists replace."""
    config: Config = {}
    defaults = [_read_yaml(workflow_folder() / "config" / name) for name in DEFAULT_FILES]
    for layer in [*defaults, changes or {}]:
        # Through JSON, so that the uses of a YAML anchor are copies, to be changed one by one.
        _merge(config, json.loads(json.dumps(layer, default=_plain)))
    config |= {key: None for key in ("library", "test_library") if typed(config[key]) is None}
    _retype(config)
    if error := best_match(_validator().iter_errors(config)):
        place = ".".join(map(str, error.absolute_path))
        raise InputError(f"Config{f' {place}' if place else ''}: {_explain(error)}")
    return config


def identify_settings(config: Config) -> Config:
    """The settings under `identify`, where a folder or a list of folders may stand alone."""
    settings = config["identify"]
    if isinstance(settings, dict):
        return settings
    return {"folders": [settings] if isinstance(settings, str) else settings}


def typed(value: Any) -> Any:
    """`value`, with the numbers, booleans and nulls that `--config` hands over as text restored."""
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    if not isinstance(value, str):
        return value
    try:
        return json.loads(_SPELLINGS.get(value, value.lower()))
    except ValueError:
        return value


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _read_yaml(path: Path) -> Config:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load(path.read_text(encoding="utf-8"), loader)


def _merge(config: Config, changes: Mapping[str, Any]) -> None:
    for key, value in changes.items():
        is_grid = isinstance(value, dict) and list(value) == ["grid"]
        if isinstance(value, dict) and isinstance(config.get(key), dict) and not is_grid:
            _merge(config[key], value)
        else:
            config[key] = value


@cache
def _validator() -> Draft202012Validator:
    schema: Config = {"type": "object", "additionalProperties": False}
    for path in sorted((workflow_folder() / "workflow" / "schemas").glob("*.schema.yaml")):
        part = _read_yaml(path)
        _merge(schema, {key: part.get(key, {}) for key in ("properties", "$defs")})
    return Draft202012Validator(schema)


def _retype(config: Config) -> None:
    """Give values the type that the schema asks for, where `--config` cannot have.

    It reads [0,100] as text, and results=2027 as a number. One value stands for a list of one.
    """
    for _ in range(2):  # A value that became a list may need its own type next.
        for error in list(_validator().iter_errors(config)):
            if error.validator != "type" or isinstance(error.instance, dict | list):
                continue
            *parents, key = error.absolute_path
            holder: Any = config
            for parent in parents:
                holder = holder[parent]
            if "array" in error.validator_value and error.instance is not None:
                holder[key] = [error.instance]
            elif "string" in error.validator_value and type(error.instance) is int:
                holder[key] = str(error.instance)
            else:
                holder[key] = typed(error.instance)


def _explain(error: ValidationError) -> str:
    if error.validator == "additionalProperties":
        allowed = error.schema.get("properties", {})
        stray = next(key for key in error.instance if key not in allowed)
        return unknown_name("setting", stray, allowed)
    if error.validator in ("pattern", "not") and "description" in error.schema:
        return f"{error.instance!r} must be {error.schema['description']}."
    return f"{error.message}."
