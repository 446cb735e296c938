"""A run releases the locks of a dead run on its own host, and no others."""

import fcntl
import socket
import subprocess
import sys

import pytest
from runs import SMALL_GRID, run

HERE = socket.gethostname()
RECEIPT = "results/work/datasets/auto.sha256"
START = "from polymerid.workflow.resume import release_dead_locks as f; print(f() or '', end='')"


def lock(folder, *hosts):
    """Snakemake's lock on a file, as runs on these hosts would leave it."""
    locks = folder / ".snakemake/locks"
    locks.mkdir(parents=True)
    for host in hosts:
        (locks / f"{host}.1.run").touch()
    (locks / "0.output.lock").write_text(f"{RECEIPT}\n")
    return locks


@pytest.mark.parametrize(
    ("hosts", "is_alive", "is_released"),
    [
        ([HERE], False, True),
        ([HERE], True, False),
        ([HERE, "login2.example.org"], False, False),
        ([], False, False),
    ],
)
def test_only_a_dead_run_of_this_host_is_released(tmp_path, hosts, is_alive, is_released):
    locks = lock(tmp_path, *hosts)
    before = set(locks.iterdir())
    with locks.with_name("polymerid.lock").open("w") as held:
        if is_alive:
            fcntl.flock(held, fcntl.LOCK_SH)
        said = subprocess.check_output([sys.executable, "-c", START], cwd=tmp_path, text=True)
    assert set(locks.iterdir()) == (set() if is_released else before)
    assert ("login2.example.org has" in said) == (len(hosts) > 1)


def test_another_hosts_lock_stops_the_run_with_what_to_type(tmp_path):
    locks = lock(tmp_path, "login2")
    printed = run(tmp_path, SMALL_GRID, RECEIPT, succeeds=False)
    assert "A run on login2" in printed
    assert "`polymerid run --unlock`" in printed
    assert (locks / "0.output.lock").exists()
    run(tmp_path, SMALL_GRID, "--unlock")
    assert not list(locks.glob("*"))
