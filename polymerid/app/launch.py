"""Listening on this machine alone, and opening the browser."""

from __future__ import annotations

import html
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import uvicorn

from polymerid.app.guard import HOST, Guard
from polymerid.app.routes import build_app
from polymerid.app.session import Session
from polymerid.app.workspace import Workspace
from polymerid.errors import InputError
from polymerid.io.failures import cause_of


def serve(
    folder: Path | None, work: Path, port: int, opens_browser: bool, say: Callable[[str], object]
) -> None:
    """Run the app until it is interrupted. Port 0 is any free one."""
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        port, token = listener.getsockname()[1], secrets.token_urlsafe(32)
        session = stack.enter_context(Session(Workspace(work), say))
        if folder:
            session.open(folder)
        address = f"http://{HOST}:{port}/?token={token}"
        say(f"polymerid is at {address}")
        say(f"New surveys are kept in {session.workspace.folder}. Press Ctrl+C to stop.")
        if opens_browser:
            _open_browser(address, session.workspace.make_folder(), stack)
        config = uvicorn.Config(
            Guard(build_app(session), port, token),
            log_level="error",  # The log of requests would show the token.
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        # Treat a kill or a closed terminal like Ctrl+C, so that the files are written first.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {cause_of(error).partition(' (')[0]}. "
            "Choose another, or leave out --port for a free one."
        ) from None
    # Without this, a small answer waits 40 ms for the browser's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _open_browser(address: str, folder: Path, stack: ExitStack) -> None:
    """Every user can read a browser's command line, so the token goes in a private file."""
    page = stack.enter_context(tempfile.NamedTemporaryFile("w", suffix=".html", dir=folder))  # noqa: SIM115
    link = html.escape(address)
    page.write(f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">polymerid</a>')
    page.flush()
    threading.Thread(target=_open_page, args=[Path(page.name)], daemon=True).start()


def _open_page(page: Path) -> None:
    """On WSL the browser is a Windows program, which knows the file by another path."""
    if shutil.which("wslpath") and shutil.which("explorer.exe"):
        with suppress(OSError, subprocess.CalledProcessError):
            windows_path = subprocess.check_output(["wslpath", "-w", page]).rstrip(b"\n")
            # Explorer's exit status is 1 even when it succeeds.
            subprocess.run(["explorer.exe", windows_path], stdin=subprocess.DEVNULL, check=False)
            return
    webbrowser.open(page.as_uri())
