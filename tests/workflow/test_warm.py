import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from polymerid.workflow import warm

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked only on Linux")

JOBS = """
import os, time

def crash():
    os.abort()

def wait():
    print(os.getpid(), flush=True)
    time.sleep(60)

def copy(text, threads):
    print(text, threads)
"""


@pytest.fixture(scope="module")
def submit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    (folder / "jobs.py").write_text(JOBS)
    serve = (
        "import os; from polymerid.workflow import warm; warm.start_server();"
        "print(os.environ[warm.ADDRESS], flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    run = subprocess.Popen([sys.executable, "-c", serve], cwd=folder, **pipes)
    address = run.stdout.readline().strip()

    def start(function):
        call = json.dumps({"function": f"jobs:{function}", "settings": {}})
        client = subprocess.Popen(
            [sys.executable, "-m", warm.__name__, call, "3"],
            env=os.environ | {warm.ADDRESS: address},
            stderr=subprocess.STDOUT,
            **pipes,
        )
        client.stdin.write('{"text": "hello"}')
        client.stdin.close()
        return client

    yield start
    [server] = psutil.Process(run.pid).children()
    run.communicate("\n", timeout=30)
    assert not server.is_running()


def test_a_fork_has_its_clients_streams(submit):
    with submit("copy") as client:
        assert (client.stdout.read(), client.wait()) == ("hello 3\n", 0)


def test_a_crash_fails_the_job_and_not_the_server(submit):
    with submit("crash") as client:
        assert client.stdout.read().splitlines()[-1].startswith("Error: the job was killed")
        assert client.wait() == 1
    with submit("copy") as client:
        assert client.wait() == 0


def test_a_fork_ends_with_its_client(submit):
    with submit("wait") as client:
        assert int(client.stdout.readline()) != client.pid
        client.kill()
        started = time.monotonic()
        client.stdout.read()  # Ends when no process holds the stream any more.
    assert time.monotonic() - started < 30
