"""Opening the browser, with scripts in place of WSL's programs."""

import webbrowser
from contextlib import ExitStack

import pytest
from served import until

from polymerid.app import launch

ADDRESS = "http://127.0.0.1:8000/?token=sesame"
WSLPATH = r'[ "$1" = -w ] && printf "%s\n" "\\\\wsl.localhost\\Debian$2"'


@pytest.mark.parametrize(
    ("wslpath", "prefix"), [(WSLPATH, r"\\wsl.localhost\Debian"), ("exit 1", "file://")]
)
def test_on_wsl_windows_is_given_the_private_page_by_a_path_that_it_knows(
    tmp_path, monkeypatch, wslpath, prefix
):
    record = tmp_path / "opened"
    scripts = {"wslpath": wslpath, "explorer.exe": f'printf %s "$*" > "{record}"; exit 1'}
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(webbrowser, "open", record.write_text)

    with ExitStack() as stack:
        launch._open_browser(ADDRESS, tmp_path, stack)
        opened = until(lambda: record.exists() and record.read_text(), seconds=20)
        [page] = tmp_path.glob("*.html")
        assert opened == f"{prefix}{page}"
        assert ADDRESS in page.read_text()
        assert not page.stat().st_mode & 0o077
    assert not page.exists()
