"""Users' cached models are trained again only when TRAINING_VERSION rises, so it must keep up."""

import pytest

from polymerid.datasets.names import DEFAULT, SIMULATED
from polymerid.datasets.simulated import simulate_library
from polymerid.identification.built_in import TRAINING_VERSION, train_built_in
from polymerid.identification.methods import unfitted

# Rounding grows with each step of training, so only a short one gives about the same everywhere.
EFFORT = 0.01
# By version: the number of references, and the confidences in the best match of six spectra.
# If they no longer hold, raise TRAINING_VERSION and put its values in place of these.
ANSWERS = {
    (1, SIMULATED): (210, [0.978, 0.995, 1, 0.999, 0.851, 0.870]),
    (1, DEFAULT): (418, [0.960, 0.824, 0.999, 0.985, 0.589, 0.785]),
}


@pytest.mark.parametrize("name", [SIMULATED, DEFAULT])
def test_the_answers_are_those_of_this_version(name, request):
    if name == DEFAULT:
        request.getfixturevalue("data_dir")
    classifier = train_built_in(name, unfitted("network", effort=EFFORT)).classifier
    size, confidences = ANSWERS[TRAINING_VERSION, name]
    assert len(classifier.references) == size
    found = classifier.match(simulate_library(1, seed=5)[::4][:6])
    assert found.confidence == pytest.approx(confidences, abs=0.02)
