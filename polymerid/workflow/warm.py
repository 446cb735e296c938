"""Local jobs as forks of one process that has done the imports.

Importing scikit-learn and loading the kernels takes a second, which is a third of a typical job.
So a local run starts one server, and each job is a small client that hands over its arguments and
its standard streams, and ends with the fork's status. A fork ends with its client, and the server
with the run.

    python -m polymerid.workflow.warm serve DESCRIPTOR
    python -m polymerid.workflow.warm CALL THREADS < FILES
"""

import atexit
import gc
import importlib
import os
import select
import socket
import sys
from contextlib import suppress

ADDRESS = "POLYMERID_JOB_SOCKET"
PRELOADED = (
    *("pandas", "pyarrow.parquet", "polymerid.preprocessing", "sklearn.metrics", "scipy.ndimage"),
    *("matplotlib.figure", "matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf"),
)
# Keeps freed memory in the process: else each of a job's temporary arrays is paged in afresh.
_KEEP_HEAP = {"MALLOC_TOP_PAD_": str(32 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}


def start_server() -> None:
    """Serve this process's jobs until it ends. Only its user can reach the socket."""
    import subprocess
    import tempfile

    from polymerid.job import SINGLE_THREADED

    folder = tempfile.TemporaryDirectory(dir="/tmp")  # A socket's path must be short.
    os.environ[ADDRESS] = f"{folder.name}/jobs"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(os.environ[ADDRESS])
        listener.listen(socket.SOMAXCONN)
        server = subprocess.Popen(
            [sys.executable, "-m", __name__, "serve", str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | SINGLE_THREADED | _KEEP_HEAP,
        )
    atexit.register(folder.cleanup)
    atexit.register(server.communicate)  # Closes its input, which tells it to end.


def _serve(listener: socket.socket) -> None:
    from polymerid.trees import compile_kernels

    for module in PRELOADED:
        importlib.import_module(module)
    compile_kernels()
    gc.freeze()  # A sweep in a fork would copy every page that it touches.
    gc.enable()
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            if os.fork() == 0:
                try:
                    listener.close()
                    _work_for(client)
                finally:
                    os._exit(0)
        _reap(os.WNOHANG)
    _reap(0)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _work_for(client: socket.socket) -> None:
    import fcntl
    import signal

    from polymerid.job import run

    for target, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(stream, target)
    with client.makefile("rb") as lines:
        arguments = [lines.readline().decode() for _ in ("call", "threads")]
    # The client says no more, so any further event is its death: SIGIO then ends this process.
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(client, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(client, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([client], [], [], 0)[0]:
        return
    status = run(*arguments)
    sys.stdout.flush()
    client.sendall(bytes([status]))


def _submit(call: str, threads: str) -> int | str:
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(os.environ[ADDRESS])
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(f"{call}\n{threads}\n".encode())
        status = server.recv(1)
    return status[0] if status else "Error: the job was killed, or crashed. Did memory run out?"


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        gc.disable()
        with suppress(KeyboardInterrupt):
            _serve(socket.socket(fileno=int(sys.argv[2])))
        os._exit(0)  # Nothing is left to save, and unloading the libraries is slow.
    sys.exit(_submit(*sys.argv[1:]))
