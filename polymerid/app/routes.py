"""The app's addresses. Each hands its request to the session or the library."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import Route

from polymerid.app import drafting, intake, page, reviewing
from polymerid.app.downloads import downloads, zipped
from polymerid.app.endpoints import call_with, check_length, endpoint, refusal
from polymerid.app.map_routes import map_routes
from polymerid.app.open_results import OpenResults, results_folder
from polymerid.app.sample_routes import sample_routes
from polymerid.app.session import Session
from polymerid.app.settings import SHAPE
from polymerid.app.wording import view_in_app_words
from polymerid.errors import InputError, unknown_name
from polymerid.io.names import natural_order, printable_name
from polymerid.reports.survey.views import VIEWS, decisions
from polymerid.storage.folders import is_hidden
from polymerid.survey.decisions.correction_file import COLUMNS

Query = dict[str, str]

_TEXT = str | None
_CHANGE = dict.fromkeys(COLUMNS, _TEXT) | {"id": str}
_PIECE_BYTES = 1 << 20
_MOST_FOLDERS = 2000


def build_app(session: Session) -> Starlette:
    routes = [
        Route("/", _page),
        *_results_routes(session),
        *map_routes(session),
        *_start_routes(session),
        *sample_routes(session),
        *_finish_routes(session),
    ]
    routes.append(_get("/web/{name:path}.js", _script))
    handlers: dict[Any, Any] = dict.fromkeys([InputError, OSError, ClientDisconnect], refusal)
    app = Starlette(routes=routes, exception_handlers=handlers)
    app.state.work = session.workspace.folder
    return app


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


def _results_routes(session: Session) -> list[Route]:
    def view(query: Query) -> Any:
        name = query.pop("view")
        if name not in VIEWS:
            raise InputError(unknown_name("view", name, list(VIEWS)))
        with session.opened(query.pop("result", None)).reading() as results:
            shown = call_with(VIEWS[name], results, **query)
            return view_in_app_words(shown, session.workspace.folder)

    def correct(query: Query, changes: list[dict[str, str | None]], version: str | None) -> Any:
        step = partial(reviewing.corrected, changes=changes)
        return reviewing.take_step(_shown(session, query), version, step)

    def undo(query: Query, step: int, reviewer: str | None, version: str | None) -> Any:
        return reviewing.undo(_shown(session, query), version, step, reviewer or "")

    def set_reviewer(_: Query, reviewer: str) -> None:
        reviewing.set_reviewer(session.workspace, reviewer)

    def missing(query: Query, restored: bool) -> Any:
        return decisions(_shown(session, query).settle_missing(restored))

    def counting(query: Query, by: Any, size_classes: Any) -> Any:
        return decisions(_shown(session, query).set_counting(by, size_classes))

    def draw(query: Query, particle: str, reference: str, version: str | None) -> bytes:
        opened = _shown(session, query)
        with opened.reading() as results:
            reviewing.as_seen(results, version)
            return opened.draw(particle, reference)

    return [
        _get("/api/state", lambda _: session.state()),
        _get("/api/view/{view}", view),
        _post(
            "open", lambda _, path: {"is_open": intake.open_folder(session, _path(path))}, path=str
        ),
        _post("corrections", correct, changes=[_CHANGE], version=_TEXT),
        _post("undo", undo, step=int, reviewer=_TEXT, version=_TEXT),
        _get("/api/reviewer", lambda _: reviewing.reviewer(session.workspace)),
        _post("reviewer", set_reviewer, reviewer=str),
        _post("missing", missing, restored=bool),
        _post("counting", counting, by=str | list | None, size_classes=str | list | None),
        _post("draw", draw, particle=str, reference=str, version=_TEXT),
    ]


def _start_routes(session: Session) -> list[Route]:
    def workspace(_: Query) -> Any:
        return {
            "folder": printable_name(session.workspace.folder),
            "surveys": session.workspace.surveys(),
            "models": session.models.describe(),
        }

    def begin(_: Query, files: list[dict[str, Any]], folders: list[str], key: str | None) -> Any:
        listed = [(file["name"], file["size"]) for file in files]
        return {"upload": intake.begin_upload(session, listed, folders, key).key}

    async def receive(request: Request) -> Response:
        key, start, stop = request.path_params.values()
        upload = session.uploading(key)
        places = range(start, stop)
        check_length(request, upload.size(places))
        with closing(upload.writer(places)) as writer:
            await run_in_threadpool(next, writer)
            async for piece in request.stream():
                await run_in_threadpool(writer.send, piece)
        return Response(status_code=204)

    def read(_: Query, path: str, settings: dict[str, Any]) -> None:
        intake.read_folder(session, _path(path), settings)

    def read_upload(_: Query, upload: str, settings: dict[str, Any]) -> None:
        intake.read_upload(session, upload, settings)

    return [
        _get("/api/workspace", workspace),
        _get("/api/folders", lambda query: _folders(_path(query.get("path") or "~"))),
        _post("uploads", begin, files=[{"name": str, "size": int}], folders=[str], key=_TEXT),
        Route("/api/uploads/{key}/{start:int}/{stop:int}", receive, methods=["PUT"]),
        _post("read-upload", read_upload, upload=str, settings=SHAPE),
        _post("read", read, path=str, settings=SHAPE),
        _post(
            "read-example",
            lambda _, settings: intake.read_example(session, settings),
            settings=SHAPE,
        ),
        _post("drop-upload", lambda _, upload: session.drop_upload(upload), upload=str),
        _post("choose-model", lambda _, model: session.models.choose(model), model=str),
        _post("delete-draft", lambda _, path: intake.delete_draft(session, _path(path)), path=str),
        _post("revisit", lambda _: {"is_reading": drafting.revisit(session)}),
        _post("identify", lambda _, key: drafting.identify(session, key), key=str),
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
        drafting.identify_again(session, _shown(session, query), settings)

    return [
        _get("/api/downloads", listing),
        _get("/download", download),
        _get("/download-all", download_all),
        _post("teach", lambda query, base: session.teach(_shown(session, query), base), base=str),
        _post("adopt", lambda query: session.adopt_candidate(_shown(session, query))),
        _post("discard", lambda _: session.drop_candidate()),
        _post("identify-again", again, settings=SHAPE),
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
