"""The Hub, GitHub and PubMed Central's bucket on loopback, answering as their documents say."""

import hashlib
import importlib
import io
import json
import re
import socket
import threading
import time
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, quote, unquote, urlsplit

from huggingface_hub import constants
from PIL import Image

from medtasks import tasks_path
from medtasks.data.fetch.manifest import manifest_of

_LFS_FROM = 1000  # bytes; the Hub's own threshold is far higher
_THOSE_THAT_WAIT = ("pooch.core", "huggingface_hub.file_download", "huggingface_hub.utils._http")


@dataclass
class Asked:
    path: str
    headers: dict


class Hosts:
    """Serves `files`, by path. `faults` holds, by the end of a path, what the next requests get.

    A fault is a status with headers, other bytes, or a function of the handler and the file.
    """

    def __init__(self):
        self.files = {}
        self.faults = defaultdict(list)
        self.head_faults = []  # the Hub's client asks about a file before it gets it
        self.asked = []
        self.waits = []
        self.closing = threading.Event()
        # Large files are redirected to another host, to which no token may follow.
        self._servers = [_Server(self), _Server(self)]
        self.url, self.cdn = (f"http://127.0.0.1:{s.server_port}" for s in self._servers)
        self.variables = {
            "HF_ENDPOINT": f"{self.url}/hub",
            "MEDTASKS_GITHUB_RAW_ENDPOINT": f"{self.url}/raw",
            "MEDTASKS_GITHUB_ENDPOINT": f"{self.url}/github",
            "MEDTASKS_PMC_ENDPOINT": f"{self.url}/pmc",
        }

    def __enter__(self):
        for server in self._servers:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def stand_in(self, monkeypatch):
        """Allow downloads, from these servers alone. The libraries' waits are only noted."""
        settings = {"NO_PROXY": "127.0.0.1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        for name, value in (self.variables | settings).items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        # The Hub's client has read its variables at its import.
        hub = self.variables["HF_ENDPOINT"]
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        clock = SimpleNamespace(**vars(time) | {"sleep": self.waits.append})
        for module in _THOSE_THAT_WAIT:
            monkeypatch.setattr(importlib.import_module(module), "time", clock)
        monkeypatch.setattr(socket, "getaddrinfo", partial(_loopback_alone, socket.getaddrinfo))

    def publish(self, benchmark, origin, path, content):
        """At the repository and revision that the benchmark's manifest pins."""
        at = manifest_of(tasks_path() / benchmark).origins[origin]
        folder = {
            "huggingface": f"hub/datasets/{at.repository}/resolve/{at.revision}",
            "github": f"raw/{at.repository}/{at.revision}",
            "github-release": f"github/{at.repository}/releases/download/{at.revision}",
        }[at.host]
        self.files[f"/{folder}/{path}"] = content.encode() if isinstance(content, str) else content

    def publish_figure(self, article, version, name, content):
        folder = f"{article}.{version}"
        self.files[f"/pmc/{folder}/{name}"] = content
        key = f"/pmc/metadata/{folder}.json"
        urls = json.loads(self.files.get(key, '{"media_urls": []}'))["media_urls"]
        urls.append(f"s3://pmc-oa-opendata/{folder}/{name}?md5={hashlib.md5(content).hexdigest()}")
        self.files[key] = json.dumps({"license_code": None, "media_urls": urls}).encode()

    def requests_for(self, ending):
        """Those that are answered with the file's bytes, or would be, not with a redirect."""
        return [asked for asked in self.asked if asked.path.endswith(ending)]


def _loopback_alone(look_up, host, *arguments, **options):
    assert host == "127.0.0.1", f"a test tried to reach {host}"
    return look_up(host, *arguments, **options)


def cut_after(size):
    return lambda handler, content: handler.send_file(content, cut=size)


def stall_after(size):
    def fault(handler, content):
        handler.send_file(content, cut=size)
        handler.server.hosts.closing.wait(60)

    return fault


def picture(shade, form="JPEG"):
    data = io.BytesIO()
    Image.new("L", (8, 8), shade % 256).save(data, form)
    return data.getvalue()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, hosts):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.hosts = hosts

    def handle_error(self, request, address):
        pass  # a client that was killed


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        hosts, url = self.server.hosts, urlsplit(self.path)
        path = unquote(url.path)
        content = hosts.files.get(path.removeprefix("/cdn"))
        if path == "/pmc/":
            return self._list(parse_qs(url.query)["prefix"][0])
        headers = self._hub_headers(path, content) if path.startswith("/hub/") else {}
        if self.command == "HEAD":
            hosts.asked.append(Asked(f"{path} (head)", dict(self.headers)))
            if hosts.head_faults:
                return self.answer(*hosts.head_faults.pop(0))
        if content is not None and (path.startswith("/github/") or "X-Linked-Etag" in headers):
            hosts.asked.append(Asked(f"{path} (redirected)", dict(self.headers)))
            location = f"{hosts.cdn}/cdn{quote(path)}?signature=secret"
            return self.answer(302, headers | {"Location": location})
        if self.command == "HEAD":
            return self.answer(404 if content is None else 200, headers, content or b"")
        hosts.asked.append(Asked(path, dict(self.headers)))
        queue = next((q for end, q in hosts.faults.items() if q and path.endswith(end)), None)
        fault = queue.pop(0) if queue else None
        if callable(fault):
            return fault(self, content)
        if isinstance(fault, tuple):
            return self.answer(*fault)
        if content is None:
            return self.answer(404, {}, b"404: Not Found")
        return self.send_file(content if fault is None else fault, headers)

    def _hub_headers(self, path, content):
        commit = {"X-Repo-Commit": path.split("/")[6]}
        if content is None:
            return commit | {"X-Error-Code": "EntryNotFound"}
        if len(content) >= _LFS_FROM:
            tag = f'"{hashlib.sha256(content).hexdigest()}"'
            return commit | {"X-Linked-Etag": tag, "X-Linked-Size": len(content)}
        blob = hashlib.sha1(f"blob {len(content)}\0".encode() + content).hexdigest()
        return commit | {"ETag": f'"{blob}"'}

    def _list(self, prefix):
        folders = {path.split("/")[2] for path in self.server.hosts.files if path[:5] == "/pmc/"}
        entries = "".join(
            f"<CommonPrefixes><Prefix>{folder}/</Prefix></CommonPrefixes>"
            for folder in sorted(folders)
            if folder.startswith(prefix)
        )
        self.send_file(
            '<?xml version="1.0" encoding="UTF-8"?>\n<ListBucketResult xmlns="http://s3.amazonaws'
            f'.com/doc/2006-03-01/"><Prefix>{prefix}</Prefix>{entries}</ListBucketResult>'.encode()
        )

    def send_file(self, content, headers=None, cut=None):
        # Like the Hub's CDN: 64 hexadecimal digits that are not the file's SHA-256.
        headers = {"ETag": f'"{hashlib.sha3_256(content).hexdigest()}"'} | (headers or {})
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        if not (wanted):
            return self.answer(200, headers, content, cut)
        start, size = int(wanted[1]), len(content)
        if start >= size:
            return self.answer(416, {"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
        return self.answer(206, headers, content[start:], cut)

    def answer(self, status, headers, body=b"", cut=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[:cut])

    def log_message(self, *_):
        pass
