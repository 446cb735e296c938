"""What the app refuses. Whole jobs, and browsers, are in tests/system."""

import json
import stat

import psutil
import pytest
from served import Tab, served

import polymerid
from polymerid.app.routes import build_app
from polymerid.app.session import Session
from polymerid.app.workspace import Workspace
from polymerid.io import limits


@pytest.fixture(scope="module")
def home(tmp_path_factory, write_particles, small_model):
    home = tmp_path_factory.mktemp("home")
    write_particles(home / "spectra", {"river/a.csv": "PE", "river/b.csv": "PS"})
    polymerid.analyse(home / "spectra", home / "results", small_model, write=False)
    return home


@pytest.fixture(scope="module")
def tab(home):
    with served(home / "work", home / "results", umask=0o022) as tab:
        tab.look()
        yield tab


def listed(*names, size=1):
    return {"files": [{"name": name, "size": size} for name in names], "folders": []}


def test_it_listens_on_loopback_alone(tab):
    links = psutil.Process(tab.process.pid).net_connections()
    assert [tuple(link.laddr) for link in links if link.status == "LISTEN"] == [
        ("127.0.0.1", tab.port)
    ]


@pytest.mark.parametrize("token", ["", "wrong", "é"])
def test_every_address_needs_the_token(tab, home, token):
    routes = build_app(Session(Workspace(home), print)).routes
    asked = [(method, route.path_format) for route in routes for method in route.methods]
    assert ("POST", "/api/corrections") in asked
    assert {tab.request(*request, token=token).status for request in asked} == {403}
    assert Tab(tab.address.partition("?")[0]).request("GET", "/").status == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_another_page_can_neither_read_nor_correct_even_with_the_token(tab, home, headers):
    change = json.dumps({"changes": [{"id": "river/a.csv", "polymer": "PP"}]})
    assert tab.request("POST", "/api/corrections", change, headers).status == 403
    assert tab.request("GET", "/api/state", None, headers).status == 403
    assert not (home / "results/corrections.csv").exists()


def test_its_own_page_is_served_and_gives_the_token_to_nobody(tab):
    own = {"Host": f"localhost:{tab.port}", "Origin": f"http://localhost:{tab.port}"}
    page = tab.request("GET", "/", None, own)
    assert page.status == 200
    assert page.headers["Referrer-Policy"] == "no-referrer"
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert "Set-Cookie" not in page.headers
    assert tab.request("GET", "/web/app/main.js").status == 200
    assert tab.request("GET", "/web/../page.js").status == 404


@pytest.mark.parametrize(
    "name", ["../a.csv", "a/../../b.csv", "{home}/a.csv", "..\\a.csv", "a\0.csv", "", "a" * 300]
)
def test_an_uploaded_name_cannot_leave_the_working_folder(tab, home, name):
    name = name.format(home=home)
    assert "Rename it" in tab.post("uploads", **listed(name)).error
    assert "Rename it" in tab.post("uploads", **listed("a.csv") | {"folders": [name]}).error
    assert not list(home.glob("work/*"))


@pytest.mark.parametrize("names", [("a.csv", "a.csv"), ("a", "a/b.csv")])
def test_an_uploaded_file_never_replaces_another(tab, names):
    assert "same name" in tab.post("uploads", **listed(*names)).error


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (listed("map.spc", size=limits.WHOLE_FILE_BYTES + 1), "map.spc is 4.0 GB, over the limit"),
        (listed("map.dat", size=limits.STREAMED_FILE_BYTES + 1), "over the limit of 64 GB"),
        (listed(*map(str, range(2000)), size=60 * limits.GB), "are free"),
    ],
    ids=["whole", "streamed", "disk"],
)
def test_too_much_is_refused_before_a_byte_is_sent(tab, files, cause):
    reply = tab.post("uploads", **files)
    assert reply.status == 413
    assert cause in reply.error


def test_an_upload_is_held_to_the_sizes_that_it_listed(tab, home):
    key = tab.post("uploads", **listed("a.csv", size=4)).data["upload"]
    path, endless = f"/api/uploads/{key}/0/1", {"Content-Length": str(10**12)}
    assert tab.request("PUT", path, None, endless).status == 413
    assert tab.request("POST", "/api/corrections", None, endless).status == 413
    tab.request("PUT", path, b"ab")
    assert "a.csv did not arrive whole" in tab.post("read-upload", upload=key, settings={}).error
    tab.post("cancel")
    assert not list(home.glob("work/*"))


def test_other_users_cannot_open_the_working_folder(tab, home):
    tab.upload({"lake/a.csv": b"1,2"})
    folders = [home / "work", *home.glob("work/*")]
    assert [stat.S_IMODE(folder.stat().st_mode) for folder in folders] == [0o700, 0o700]
    tab.post("cancel")


def test_the_folder_around_the_working_folder_is_not_read(tab, home):
    assert "working folder" in tab.post("read", path=str(home), settings={}).error


def test_a_faulty_request_is_told_its_fault(tab):
    assert "Did you mean 'river/a.csv'" in tab.correct("river/a.cs", "PE").error
    assert "takes changes" in tab.post("corrections", changes=[{"id": 1}]).error
    assert "not JSON" in tab.request("POST", "/api/corrections", b"{").error
    assert "no such file" in tab.post("open", path="/no/such/folder").error
    assert "view" in tab.get("view/nothing").error
