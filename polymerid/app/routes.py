"""The app's addresses. Each hands its request to the session or the library."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

import pandas as pd
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import Route

from polymerid.app import page
from polymerid.app.downloads import downloads, zipped
from polymerid.app.endpoints import call_with, check_length, endpoint, refusal
from polymerid.app.errors import OutdatedError
from polymerid.app.open_results import OpenResults, results_folder
from polymerid.app.session import Session
from polymerid.errors import InputError, unknown_name
from polymerid.io.names import natural_order, printable_name
from polymerid.reports.survey.views import VIEWS, decisions, version_of
from polymerid.storage.folders import is_hidden
from polymerid.survey.decisions.correction_file import COLUMNS
from polymerid.survey.results import Results

Query = dict[str, str]

_TEXT, _NUMBER = str | None, int | float | None
_CHANGE = dict.fromkeys(COLUMNS, _TEXT) | {"id": str, "polymer": str}
_GRID = {"headings": [str], "rows": [[str]]}
_SETTINGS = {"model": _TEXT, "threshold": _NUMBER, "pixel_size": _NUMBER, "unit": _TEXT}
_PIECE_BYTES = 1 << 20
_MOST_FOLDERS = 2000


def build_app(session: Session) -> Starlette:
    routes = [
        Route("/", _page),
        *_results_routes(session),
        *_start_routes(session),
        *_finish_routes(session),
    ]
    routes.append(_get("/web/{name:path}.js", _script))
    handlers: dict[Any, Any] = dict.fromkeys([InputError, OSError, ClientDisconnect], refusal)
    return Starlette(routes=routes, exception_handlers=handlers)


def _get(path: str, function: Callable[..., Any]) -> Route:
    return Route(path, endpoint(function))


def _post(name: str, function: Callable[..., Any], **shape: Any) -> Route:
    return Route(f"/api/{name}", endpoint(function, **shape), methods=["POST"])


def _page(request: Request) -> Response:
    # The page states the rest of its policy itself, as report.html does.
    policy = {"Content-Security-Policy": "frame-ancestors 'none'; object-src 'none'"}
    return HTMLResponse(page.page(request.query_params["token"]), headers=policy)


def _script(query: Query) -> Response:
    text = page.script(query["name"])
    if text is None:
        return Response(status_code=404)
    return Response(text, media_type="text/javascript")


def _shown(session: Session, query: Query) -> OpenResults:
    """A change must name the results that its page shows."""
    return session.opened(query.get("result", ""))


def _as_seen(results: Results, version: str | None) -> Results:
    """Refuse a page that already has new results' key, but still lists the earlier particles."""
    if version not in (None, version_of(results)):
        raise OutdatedError
    return results


def _results_routes(session: Session) -> list[Route]:
    def view(query: Query) -> Any:
        name = query.pop("view")
        if name not in VIEWS:
            raise InputError(unknown_name("view", name, list(VIEWS)))
        with session.opened(query.pop("result", None)).reading() as results:
            return call_with(VIEWS[name], results, **query)

    def correct(query: Query, changes: list[dict[str, str]], version: str | None) -> Any:
        table, opened = pd.DataFrame(changes, columns=list(COLUMNS)), _shown(session, query)
        return decisions(opened.change(lambda results: _as_seen(results, version).corrected(table)))

    def missing(query: Query, restored: bool) -> Any:
        return decisions(_shown(session, query).settle_missing(restored))

    def counting(query: Query, by: Any, size_classes: Any) -> Any:
        return decisions(_shown(session, query).set_counting(by, size_classes))

    def draw(query: Query, particle: str, reference: str, version: str | None) -> bytes:
        opened = _shown(session, query)
        with opened.reading() as results:
            _as_seen(results, version)
            return opened.draw(particle, reference)

    return [
        _get("/api/state", lambda _: session.state()),
        _get("/api/view/{view}", view),
        _post("open", lambda _, path: {"is_open": session.open(_path(path))}, path=str),
        _post("corrections", correct, changes=[_CHANGE], version=_TEXT),
        _post("missing", missing, restored=bool),
        _post("counting", counting, by=str | list | None, size_classes=str | list | None),
        _post("draw", draw, particle=str, reference=str, version=_TEXT),
    ]


def _start_routes(session: Session) -> list[Route]:
    def workspace(_: Query) -> Any:
        return {
            "folder": printable_name(session.workspace.folder),
            "earlier": session.workspace.earlier_results(),
            "models": list(map(str, session.workspace.models())),
        }

    def begin(_: Query, files: list[dict[str, Any]], folders: list[str]) -> Any:
        listed = [(file["name"], file["size"]) for file in files]
        return {"upload": session.begin_upload(listed, folders).key}

    async def receive(request: Request) -> Response:
        key, start, stop = request.path_params.values()
        upload = session.upload(key)
        places = range(start, stop)
        check_length(request, upload.size(places))
        with closing(upload.writer(places)) as writer:
            await run_in_threadpool(next, writer)
            async for piece in request.stream():
                await run_in_threadpool(writer.send, piece)
        return Response(status_code=204)

    def read(_: Query, path: str, settings: dict[str, Any]) -> None:
        session.read(_path(path), settings)

    def identify(_: Query, **choices: Any) -> None:
        session.identify(**choices)

    def read_upload(_: Query, upload: str, settings: dict[str, Any]) -> None:
        session.read_upload(upload, settings)

    return [
        _get("/api/workspace", workspace),
        _get("/api/folders", lambda query: _folders(_path(query.get("path") or "~"))),
        _post("uploads", begin, files=[{"name": str, "size": int}], folders=[str]),
        Route("/api/uploads/{key}/{start:int}/{stop:int}", receive, methods=["PUT"]),
        _post("read-upload", read_upload, upload=str, settings=_SETTINGS),
        _post("read", read, path=str, settings=_SETTINGS),
        _post(
            "read-example", lambda _, settings: session.read_example(settings), settings=_SETTINGS
        ),
        _post("drop-upload", lambda _, upload: session.drop_upload(upload), upload=str),
        _post("revisit", lambda query: session.revisit(_shown(session, query))),
        _get("/api/samples", lambda _: session.draft and session.draft.describe()),
        _post("mend", lambda _, key, sheets: session.mend(key, sheets), key=str, sheets=[_GRID]),
        _post("identify", identify, key=str, sheet=_GRID, samples=[str], settings=_SETTINGS),
        _post("cancel", lambda _: session.cancel()),
    ]


def _finish_routes(session: Session) -> list[Route]:
    def up_to_date(query: Query) -> Path:
        opened = session.opened(query.get("result"))
        opened.catch_up()
        return opened.folder

    def listing(query: Query) -> Any:
        files = downloads(up_to_date(query))
        return {"names": list(files), "command": session.opened(query.get("result")).command()}

    def download(query: Query) -> Response:
        path = downloads(up_to_date(query)).get(query.get("name", ""))
        if not path:
            return Response("There is no such file among the results.", 404)
        return _attachment(path.open("rb"), path.name)

    def download_all(query: Query) -> Response:
        folder = up_to_date(query)
        return _attachment(zipped(folder), f"{folder.name}.zip")

    def again(query: Query, settings: dict[str, Any]) -> None:
        session.identify_again(_shown(session, query), settings)

    return [
        _get("/api/downloads", listing),
        _get("/download", download),
        _get("/download-all", download_all),
        _post("teach", lambda query, base: session.teach(_shown(session, query), base), base=str),
        _post("adopt", lambda query: str(session.adopt_candidate(_shown(session, query)))),
        _post("discard", lambda _: session.drop_candidate()),
        _post("identify-again", again, settings=_SETTINGS),
    ]


def _path(text: str) -> Path:
    if "\0" in text or not text.strip():
        raise InputError(f"{text!r} is not the name of a folder.")
    return Path(os.path.abspath(os.path.expanduser(text.strip())))  # noqa: PTH100, PTH111


def _folders(folder: Path) -> dict[str, Any]:
    """One step of choosing a folder on this machine."""
    try:
        with os.scandir(folder) as listed:
            entries = [
                (entry.name, entry.is_dir()) for entry in listed if not is_hidden(entry.name)
            ]
    except OSError as error:
        raise InputError(f"{folder}: {str(error.strerror).lower()}.") from None
    names = sorted((name for name, is_folder in entries if is_folder), key=natural_order)
    return {
        "path": str(folder),
        "parent": str(folder.parent),
        "folders": names[:_MOST_FOLDERS],
        "files": len(entries) - len(names),
        "has_results": results_folder(folder) is not None,
    }


def _attachment(file: IO[bytes], name: str) -> Response:
    """Send an open file, which stays whole even if its path is replaced meanwhile."""

    def pieces() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(_PIECE_BYTES), b"")

    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(os.fsencode(name))}",
        "Content-Length": str(os.fstat(file.fileno()).st_size),
    }
    return StreamingResponse(pieces(), headers=headers, media_type="application/octet-stream")
