"""The job that turns a noise level into an amplitude."""

from __future__ import annotations

import json
from pathlib import Path

from polymerid.config import Config
from polymerid.storage.files import write_text
from polymerid.study.library import StudyLibrary
from polymerid.study.noise import Noise, noise_at


def scale_noise(library: str, noise: str, level: float, settings: Config, seed: int) -> None:
    scaled = noise_at(level, StudyLibrary.load(library).absorbance, settings, seed)
    write_text(json.dumps(scaled._asdict()), noise)


def read_noises(paths: list[str]) -> list[Noise]:
    """From the least noise to the most."""
    noises = (Noise(**json.loads(Path(path).read_text())) for path in paths)
    return sorted(noises, key=lambda noise: noise.amplitude)
