import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def frame():
    """A table with a number, a category and noise, and a numeric and a text target."""
    rng = np.random.default_rng(0)
    size = rng.normal(size=200).round(3)
    colour = rng.choice(["red", "green", "blue"], 200)
    price = (2 * size + 3 * (colour == "red") + rng.normal(0, 0.7, 200)).round(3)
    return pd.DataFrame(
        {
            "size": size,
            "colour": colour,
            "noise": rng.normal(size=200).round(3),
            "price": price,
            "grade": np.where(price + rng.normal(0, 0.5, 200) > 1, "high", "low"),
        }
    )
