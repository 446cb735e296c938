"""`polymerid serve` in a process of its own, and a client that speaks to it as its page does."""

import http.client
import json
import subprocess
import time
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from runs import POLYMERID


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def data(self):
        assert self.status == 200, self.body
        return json.loads(self.body)

    @property
    def error(self):
        assert self.status >= 400, self.body
        return json.loads(self.body)["error"]


class Tab:
    """Like a page, it names the results that it last looked at."""

    def __init__(self, address, process=None):
        self.address, self.process, parts = address, process, urlsplit(address)
        self.port, self.query = parts.port, dict(parse_qsl(parts.query))

    def request(self, method, path, body=None, headers=(), **query):
        link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            link.request(method, f"{path}?{urlencode(self.query | query)}", body, dict(headers))
            response = link.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            link.close()

    def get(self, api, /, **query):
        return self.request("GET", f"/api/{api}", **query)

    def post(self, api, /, **body):
        return self.request("POST", f"/api/{api}", json.dumps(body))

    def look(self):
        state = self.get("state").data
        if state["result"]:
            self.query["result"] = state["result"]["key"]
        return state

    def work(self, api, /, **body):
        """Start a job, and give the state after it."""
        _ = self.post(api, **body).data
        return self.wait()

    def wait(self):
        return until(lambda: (state := self.look())["job"] is None and state)

    def correct(self, particle, polymer, **more):
        return self.post("corrections", changes=[{"id": particle, "polymer": polymer, **more}])

    def download(self, name):
        reply = self.request("GET", "/download", name=name)
        assert reply.status == 200, reply.body
        return reply.body

    def revisit(self):
        """Go to the Samples step of the open survey."""
        self.work("revisit")
        return self.table()

    def table(self):
        """The cells of the Samples step, by each row's key and by heading."""
        draft = self.get("samples").data
        rows = {row["key"]: row["cells"] for row in draft["rows"]}
        return {key: dict(zip(draft["headings"], rows[key], strict=True)) for key in rows}

    def edit(self, change, /, **fields):
        return self.post(f"samples/{change}", **self.look()["draft"] | fields)

    def type(self, row, heading, text):
        return self.edit("type", row=row, heading=heading, text=text).data

    def add_row(self, name):
        row = self.edit("add-row").data["rows"][-1]["key"]
        self.type(row, "sample", name)
        return row

    def identify(self, **settings):
        """Go on from the Samples step."""
        key = self.edit("settings", settings=settings).data["key"]
        return self.work("identify", key=key)

    def upload(self, files, folders=(), key=None):
        """With the `key` of a draft, the files are added to it."""
        listed = [{"name": name, "size": len(content)} for name, content in files.items()]
        key = self.post("uploads", files=listed, folders=list(folders), key=key).data["upload"]
        sent = self.request("PUT", f"/api/uploads/{key}/0/{len(files)}", b"".join(files.values()))
        assert sent.status == 204, sent.body
        return key


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.02)
    return result


@contextmanager
def served(work, *arguments, browser=False, program=POLYMERID, **options):
    command = [program, "serve", *map(str, arguments), "--work", str(work)]
    command += [] if browser else ["--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield Tab(process.stdout.readline().split()[-1], process)
        finally:
            process.kill()
