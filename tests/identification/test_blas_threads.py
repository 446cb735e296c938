import logging

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from polymerid.identification.methods import unfitted
from polymerid.models.network import training
from polymerid.models.network.perceptron import Network
from polymerid.threads import one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def _two_threads():
    with threadpool_limits(2, "blas"):
        yield


def test_training_and_matching_use_one_thread_and_show_progress(small_library, monkeypatch, caplog):
    seen, run = [], Network.activations
    monkeypatch.setattr(Network, "activations", lambda *a: seen.append(blas_threads()) or run(*a))
    monkeypatch.setattr(training, "_SECONDS_BETWEEN_NOTES", 0)
    monkeypatch.setattr(training, "_BATCH", 16)
    with caplog.at_level(logging.INFO, "polymerid.models"):
        unfitted("network", effort=0).fit_library(small_library).match(small_library)
    assert seen == [{1}] * 21  # Twenty steps, and one batch to match.
    assert blas_threads() == {2}
    assert "Training: 50% done" in caplog.messages


def test_the_limit_lasts_until_the_last_caller_leaves():
    first, second = one_blas_thread(), one_blas_thread()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
    assert blas_threads() == {2}
