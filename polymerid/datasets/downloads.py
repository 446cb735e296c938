"""Downloads that try again if the server is busy or slow, but fail at once with no network."""

from __future__ import annotations

import logging
from pathlib import Path
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry

from polymerid.storage.files import atomic_path, sha256

CONNECT_SECONDS = 4
STALL_SECONDS = 30
TRANSFERS = 3

_log = logging.getLogger(__name__)
# Why each server failed even after retries. It is not asked again about its other files.
_failed_servers: dict[str, str] = {}


class DownloadError(Exception):
    """A failed download. Its message gives the cause, as part of a sentence."""


class _AnnouncedRetry(Retry):
    def sleep(self, response: BaseHTTPResponse | None = None) -> None:
        if response is not None:
            _log.warning("The data's server is busy (HTTP %s). Trying again.", response.status)
        super().sleep(response)


# Connecting is tried only twice, so that a machine with no network fails quickly.
RETRY: Retry = _AnnouncedRetry(
    total=4,
    connect=1,
    other=1,
    read=2,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    backoff_factor=1,
    retry_after_max=60,
    raise_on_status=False,
)


def obstacle(url: str) -> str | None:
    """Why a file cannot be downloaded, or None if its server offers it."""
    server = urlsplit(url).netloc
    if server in _failed_servers:
        return _failed_servers[server]
    try:
        with _session() as session, _get(session, url):
            return None
    except requests.RequestException as error:
        if error.response is None or error.response.status_code in RETRY.status_forcelist:
            _failed_servers[server] = _cause(error, url)
        return _cause(error, url)


def download(url: str, checksum: str, path: Path) -> None:
    """The file gets its name only once it is whole and has this SHA-256 checksum."""
    with _session() as session, atomic_path(path) as scratch:
        for _ in range(TRANSFERS):  # `Retry` stops watching once the reply has begun.
            try:
                response = _get(session, url)
            except requests.RequestException as error:
                raise DownloadError(_cause(error, url)) from None
            try:
                with response, scratch.open("wb") as file:
                    file.writelines(response.iter_content(1 << 16))
            except requests.RequestException:
                cause = "the transfer broke off"
            else:
                if sha256(scratch) == checksum:
                    return
                cause = "it came with the wrong checksum"
        raise DownloadError(f"{cause}, in the last of {TRANSFERS} tries")


def _session() -> requests.Session:
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=RETRY))
    return session


def _get(session: requests.Session, url: str) -> requests.Response:
    response = session.get(url, stream=True, timeout=(CONNECT_SECONDS, STALL_SECONDS))
    if not response.ok:
        response.close()
    response.raise_for_status()
    return response


def _cause(error: requests.RequestException, url: str) -> str:
    server = urlsplit(url).hostname
    if error.response is not None:
        return f"{server} answered {error.response.status_code} {error.response.reason}"
    first: BaseException = error
    while earlier := first.__cause__ or first.__context__:
        first = earlier
    proxy = " through the proxy" if isinstance(error, requests.exceptions.ProxyError) else ""
    return f"there was no answer from {server}{proxy} ({first})"
