"""The app's addresses for one map: its pixels, its pictures and its edits."""

from __future__ import annotations

import base64
import io
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from starlette.routing import Route

import polymerid
from polymerid.app.endpoints import endpoint
from polymerid.app.reviewing import take_step
from polymerid.app.session import Session
from polymerid.errors import InputError
from polymerid.maps import pictures
from polymerid.reports.survey import map_views
from polymerid.survey.results import Results

if TYPE_CHECKING:  # It brings scikit-learn, so the server loads it only when a map is opened.
    from polymerid.survey.open_map import OpenMap

Query = dict[str, str]

_POINTS = [[int | float]]


class _LastMap:
    """Keeps the map that was last asked for open, as its file and the model are slow to open."""

    def __init__(self, session: Session) -> None:
        self._session, self._lock = session, threading.Lock()
        self._key: tuple[str, str] | None = None
        self._map: OpenMap

    def looking(self, look: Callable[..., Any]) -> Callable[..., Any]:
        """An endpoint that calls `look` with the map and the request's other fields."""

        def respond(query: Query, name: str, **fields: Any) -> Any:
            opened = self._session.opened(query.get("result", ""))
            with opened.reading() as results, self._opened(opened.key, results, name) as shown:
                return look(shown, **fields)

        return respond

    def changing(self, change: Callable[..., Any]) -> Callable[..., Any]:
        """The same for a change. It answers as any step does, and with the ids that it `made`."""

        def respond(query: Query, name: str, version: str | None, **fields: Any) -> Any:
            opened, made = self._session.opened(query.get("result", "")), list[str]()

            def step(results: Results) -> Results:
                with self._opened(opened.key, results, name) as shown:
                    ids = change(shown, **fields) or []
                    made.extend([ids] if isinstance(ids, str) else ids)
                    return shown.results

            return take_step(opened, version, step) | {"made": made}

        return respond

    @contextmanager
    def _opened(self, key: str, results: Results, name: str) -> Iterator[OpenMap]:
        with self._lock:
            if self._key != (key, name):
                wanted = polymerid.open_map(results, name)
                if self._key:
                    self._map.close()
                self._key, self._map = (key, name), wanted
            self._map.results = results
            yield self._map


def map_routes(session: Session) -> list[Route]:
    last = _LastMap(session)

    def look(path: str, function: Callable[..., Any], **shape: Any) -> Route:
        return _post(path, last.looking(function), name=str, **shape)

    def change(path: str, function: Callable[..., Any], **shape: Any) -> Route:
        return _post(path, last.changing(function), name=str, version=str | None, **shape)

    def edit(method: str, **shape: Any) -> Route:
        def call(shown: OpenMap, **fields: Any) -> Any:
            return getattr(shown, method)(**fields)

        return change(method, call, reviewer=str, **shape)

    def pixel(shown: OpenMap, x: int, y: int) -> Any:
        return map_views.pixel(shown.results, shown.pixel(x, y))

    def preview(_: Query, file: str, content: str) -> Any:
        """A browser cannot show every format, so the page aligns the photograph as it is kept."""
        return pictures.photograph(pictures.open_photograph(_decoded(content), file))._asdict()

    def align(shown: OpenMap, content: str, on_photograph: Any, on_map: Any) -> None:
        shown.set_photograph(_decoded(content), on_photograph, on_map)

    return [
        look("pixel", pixel, x=int, y=int),
        look("picture", lambda shown, what: shown.picture(what)._asdict(), what=str),
        _post("preview", preview, file=str, content=str),
        change("align", align, content=str, on_photograph=_POINTS, on_map=_POINTS),
        change("figure", lambda shown, what: shown.show_in_figure(what), what=str | None),
        edit("add", outline=_POINTS),
        edit("join", ids=[str]),
        edit("split", id=str, line=_POINTS),
        edit("leave_out", outline=_POINTS),
    ]


def _post(path: str, function: Callable[..., Any], /, **shape: Any) -> Route:
    return Route(f"/api/map/{path}", endpoint(function, **shape), methods=["POST"])


def _decoded(content: str) -> io.BytesIO:
    try:
        return io.BytesIO(base64.b64decode(content))
    except ValueError:
        raise InputError("The request is faulty. Its content is not base64.") from None
