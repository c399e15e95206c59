"""The addresses of files, at their own hosts or at the mirrors that the user names."""

import base64
import os
import re
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from medtasks.data.fetch.manifest import Origin

_LOGIN = re.compile(r"^(\w+://)?([^/]*)@")


class _Host(NamedTuple):
    mirror_variable: str
    endpoint: str
    layout: str


_HOSTS = {
    "huggingface": _Host(
        "HF_ENDPOINT", "https://huggingface.co", "datasets/{repository}/resolve/{revision}/{path}"
    ),
    "github": _Host(
        "MEDTASKS_GITHUB_RAW_ENDPOINT",
        "https://raw.githubusercontent.com",
        "{repository}/{revision}/{path}",
    ),
    "github-release": _Host(
        "MEDTASKS_GITHUB_ENDPOINT",
        "https://github.com",
        "{repository}/releases/download/{revision}/{path}",
    ),
    "pmc": _Host("MEDTASKS_PMC_ENDPOINT", "https://pmc-oa-opendata.s3.amazonaws.com", "{path}"),
}


class Address(NamedTuple):
    origin: Origin
    path: str
    query: str = ""

    @property
    def mirror_variable(self) -> str:
        return _HOSTS[self.origin.host].mirror_variable

    @property
    def endpoint(self) -> str:
        """Without any password that a mirror's address holds, as messages and logs show it."""
        return _LOGIN.sub(r"\1", self._named_endpoint).rstrip("/")

    @property
    def headers(self) -> dict[str, str]:
        """That password."""
        login = _LOGIN.match(self._named_endpoint)
        if login is None:
            return {}
        pair = login[2] if ":" in login[2] else f"{login[2]}:"
        return {"authorization": f"Basic {base64.b64encode(unquote_to_bytes(pair)).decode()}"}

    @property
    def url(self) -> str:
        below = _HOSTS[self.origin.host].layout.format(
            repository=self.origin.repository,
            revision=self.origin.revision or "main",
            path=quote(self.path),
        )
        return f"{self.endpoint}/{below}{self.query}"

    @property
    def _named_endpoint(self) -> str:
        return os.environ.get(self.mirror_variable) or _HOSTS[self.origin.host].endpoint


def is_offline() -> bool:
    return os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE")
