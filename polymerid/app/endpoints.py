"""From a request to a plain function's arguments, and from its answer or error to a response."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from polymerid.app.errors import OutdatedError, TooLargeError, is_disk_full, message_of
from polymerid.errors import InputError
from polymerid.io import limits
from polymerid.reports.survey.views import serialised

MAX_BODY_BYTES = 64 * limits.MB  # The names of half a million files.


def endpoint(
    function: Callable[..., Any], **shape: Any
) -> Callable[[Request], Awaitable[Response]]:
    """Calls `function` in a thread, with the query and then the fields of a JSON body.

    `shape` gives each field's type: a class or union, a list of one shape, or a dict of shapes.
    """

    async def respond(request: Request) -> Response:
        fields = await _fields(request, shape) if shape else {}
        query = {**request.query_params, **request.path_params}
        del query["token"]
        return await run_in_threadpool(lambda: _response(function(query, **fields)))

    return respond


def call_with(function: Callable[..., Any], *values: Any, **texts: str) -> Any:
    """Call `function`. A missing or unknown argument is the request's fault."""
    try:
        inspect.signature(function).bind(*values, **texts)
    except TypeError as error:
        raise InputError(f"The request is faulty: {error}.") from None
    return function(*values, **texts)


def check_length(request: Request, most: int, received: int = 0) -> None:
    """Refuse a request that announces, or has sent, more than `most` bytes."""
    if max(int(request.headers.get("content-length", 0)), received) > most:
        raise TooLargeError(f"The request is over its limit of {most:,} bytes.")


async def _fields(request: Request, shape: dict[str, Any]) -> dict[str, Any]:
    check_length(request, MAX_BODY_BYTES)
    body = bytearray()
    async for piece in request.stream():
        body += piece
        check_length(request, MAX_BODY_BYTES, len(body))
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        raise InputError("The request is not JSON.") from None
    if not _fits(fields, shape):
        raise InputError(f"The request is faulty. It takes {', '.join(shape)}.")
    return {name: fields.get(name) for name in shape}


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_fits(value.get(key), shape[key]) for key in shape)
    if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
        return False  # JSON allows half of a surrogate pair, but no file can hold one.
    return isinstance(value, shape)


def _response(answer: Any, status: int = 200) -> Response:
    if isinstance(answer, Response):
        return answer
    if isinstance(answer, bytes):
        return Response(answer, media_type="application/octet-stream")
    return Response(serialised(answer), status, media_type="application/json")


def refusal(request: Request, error: Exception) -> Response:
    """The response to an `InputError` or an `OSError`."""
    status = {OutdatedError: 409, TooLargeError: 413}.get(type(error), 400)
    response = _response({"error": message_of(error)}, 507 if is_disk_full(error) else status)
    if status == 413:
        response.headers["Connection"] = "close"  # The rest of the body is not read.
    return response
