"""Random streams named by what they are for, so that none depends on what else is computed."""

import hashlib

import numpy as np


def derive_seed(seed: int, *identity: str | float) -> int:
    """A 32-bit seed that depends only on `seed` and `identity`, such as ("noise", 100, 3).

    Equal numbers are one identity: 100, 100.0 and np.int64(100).
    """
    parts = [str(part) if isinstance(part, str) else float(part) for part in identity]
    return int.from_bytes(hashlib.sha256(repr((int(seed), parts)).encode()).digest()[:4], "little")


def generator(seed: int, *identity: str | float) -> np.random.Generator:
    return np.random.default_rng(derive_seed(seed, *identity))
