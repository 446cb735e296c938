import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from polymerid.cli import main
from polymerid.config import load_config
from polymerid.datasets import registry
from polymerid.errors import DataUnavailableError, InputError
from polymerid.workflow.libraries import chosen_libraries

CONTENT = b"a,b\n1,2\n" * 1000


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write({"/cut": CONTENT[:100], "/other": CONTENT[::-1]}.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Make the registry hold one data set, at a path of a server on loopback."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests = []
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POLYMERID_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("POLYMERID_DATA", str(tmp_path / "named"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def register(path, name="toy"):
        url = f"http://127.0.0.1:{server.server_port}{path}"
        source = registry.Source(name, f"{name}/toy.csv", hashlib.sha256(CONTENT).hexdigest(), url)
        monkeypatch.setattr(registry, "sources", lambda: {name: [source]})
        monkeypatch.delenv("POLYMERID_OFFLINE", raising=False)
        return server.requests

    yield register
    server.shutdown()
    server.server_close()


def place(folder, content=CONTENT):
    (folder / "toy").mkdir(parents=True)
    (folder / "toy" / "toy.csv").write_bytes(content)


def test_a_download_is_kept_and_listed(serve, tmp_path, capsys):
    requests = serve("/whole")
    for arguments in (["data", "fetch"], ["data", "fetch", "toy"], ["data", "list"]):
        with pytest.raises(SystemExit, match="0"):
            main(arguments)
    assert (tmp_path / "cache/data/toy/toy.csv").read_bytes() == CONTENT
    assert requests == ["/whole"]
    assert str(tmp_path / "cache/data/toy") in capsys.readouterr().out.splitlines()[-1]


@pytest.mark.parametrize(
    ("path", "cause"), [("/cut", "not be downloaded"), ("/missing", "404"), ("/other", "checksum")]
)
def test_a_bad_download_leaves_no_file(serve, tmp_path, path, cause):
    serve(path)
    with pytest.raises(InputError, match=f"toy.csv.*{cause}"):
        registry.locate("toy")
    assert not [file for file in tmp_path.rglob("*") if file.is_file()]


def test_folders_are_searched_in_order(serve, tmp_path):
    requests = serve("/whole")
    for folder in ("cache/data", "data", "named"):
        place(tmp_path / folder)
        assert registry.locate("toy").resolve() == tmp_path / folder / "toy"
    assert not requests


def test_a_changed_local_copy_is_refused_and_kept(serve, tmp_path):
    serve("/whole")
    place(tmp_path / "named", b"edited")
    with pytest.raises(InputError, match=r"toy\.csv is not the published file"):
        registry.locate("toy")
    assert (tmp_path / "named/toy/toy.csv").read_bytes() == b"edited"


def test_offline_opens_no_connection(serve, monkeypatch):
    requests = serve("/whole")
    monkeypatch.setenv("POLYMERID_OFFLINE", "1")
    assert not registry.is_available("toy")
    with pytest.raises(DataUnavailableError, match="polymerid data fetch toy"):
        registry.locate("toy")
    assert not requests


def test_only_the_unnamed_default_falls_back_to_the_simulated_library(serve):
    serve("/missing", "primpke2018")
    assert chosen_libraries(load_config()) == ["simulated"]
    for insisting in ({"library": "primpke2018"}, {"strict": True}):
        with pytest.raises(DataUnavailableError):
            chosen_libraries(load_config(insisting))
    serve("/whole", "primpke2018")
    assert chosen_libraries(load_config()) == ["primpke2018"]
