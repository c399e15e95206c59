"""One file's download, against each thing that a host may do."""

import hashlib
import random

import pytest

from medtasks import tasks_path
from medtasks.data.fetch.checks import Checksum
from medtasks.data.fetch.hosts import Address
from medtasks.data.fetch.manifest import manifest_of
from medtasks.data.fetch.transfer import Client
from medtasks.errors import DownloadError
from tests.support.hosts import cut_after

CONTENT = random.Random(0).randbytes(2**20)
HUB, RAW, RELEASE = ("jmedbench", "data"), ("asclepius", "authors"), ("asclepius", "release")
PIECE = 2**17


def address(where, path="file"):
    return Address(manifest_of(tasks_path() / where[0]).origins[where[1]], path)


@pytest.fixture
def get(hosts, tmp_path):
    client = Client(shows_bytes=False)

    def run(where, *faults, content=CONTENT, known=None, most=2**30):
        hosts.publish(*where, "file", content)
        hosts.faults["file"] += faults
        (tmp_path / "file.part").unlink(missing_ok=True)
        client.get(address(where), tmp_path / "file.part", most, known)
        return (tmp_path / "file.part").read_bytes()

    return run


def test_the_addresses_of_the_real_hosts(monkeypatch):
    monkeypatch.delenv("HF_ENDPOINT", raising=False)
    assert [address(where, "[a] b/c").url for where in (HUB, RAW, RELEASE)] == [
        "https://huggingface.co/datasets/Coldog2333/JMedBench/resolve/"
        "fe772d4fb76c11a4b24e06a2d06c72a7e3e32ef5/%5Ba%5D%20b/c",
        "https://raw.githubusercontent.com/StevenSU4/Asclepius/"
        "556e29aaff9bd67c85551e119469546b8ebbee4c/%5Ba%5D%20b/c",
        "https://github.com/StevenSU4/Asclepius/releases/download/v1.0.0/%5Ba%5D%20b/c",
    ]


def test_the_token_goes_to_the_hub_alone(hosts, get):
    assert get(HUB) == get(RELEASE) == get(RAW) == CONTENT
    with_token = [asked.path for asked in hosts.asked if "hf_secret" in str(asked.headers)]
    assert with_token
    assert all(path.startswith("/hub/") for path in with_token)


@pytest.mark.parametrize("where", [HUB, RAW])
def test_a_mirrors_password_is_sent_to_it_alone_and_never_shown(
    hosts, get, where, monkeypatch, caplog, capfd
):
    variable = address(where).mirror_variable
    monkeypatch.setenv(variable, hosts.variables[variable].replace("//", "//me:p%40ss@"))
    hosts.head_faults += [(503, {})] * 2
    with pytest.raises(DownloadError) as error:
        get(where, (403, {}))
    assert "p%40ss" not in f"{error.value}{caplog.text}{capfd.readouterr()}"
    sent = {asked.path[1:4] for asked in hosts.asked if "Basic bWU6cEBzcw==" in str(asked.headers)}
    assert sent == {"hub" if where == HUB else "raw"}


@pytest.mark.parametrize("where", [HUB, RAW, RELEASE])
def test_a_connection_that_breaks_is_tried_again(get, where):
    assert get(where, *[cut_after(PIECE)] * 3) == CONTENT


@pytest.mark.parametrize(
    "fault",
    [(429, {}), (403, {"Retry-After": "3"}), (403, {"X-RateLimit-Remaining": "0"}), (503, {})],
)
def test_a_passing_fault_is_tried_again(get, fault):
    assert get(RAW, fault) == CONTENT


def test_the_hubs_rate_limit_is_waited_out(hosts, get):
    hosts.head_faults += [(429, {"RateLimit": '"resolvers";r=0;t=55'})] * 2
    assert get(HUB) == CONTENT
    assert 55 <= max(hosts.waits) < 60


def test_tries_end(hosts, get):
    with pytest.raises(DownloadError, match="HTTP 500, a fault at the server"):
        get(RAW, *[(500, {})] * 9)
    assert len(hosts.requests_for("file")) == 5


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((404, {}), "HTTP 404, there is no such file"),
        ((403, {}), "HTTP 403, access is refused"),
        (b"\n<!DOCTYPE html><title>Sign in</title>", "a web page came in its place"),
        (b"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"),
        (b"", "it came empty"),
        ((200, {"Content-Length": 2**31}, b"x"), "larger than 1 GiB"),
    ],
)
def test_a_lasting_fault_is_named_at_once(hosts, get, tmp_path, fault, message):
    with pytest.raises(DownloadError, match=message) as error:
        get(RELEASE, fault)
    assert len(hosts.requests_for("file")) == 1
    assert "secret" not in str(error.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((401, {"X-Error-Code": "GatedRepo"}), "gated: apply on its page, and set HF_TOKEN"),
        ((403, {}), "HTTP 403, access is refused"),
        ((200, {"X-Repo-Commit": "0" * 40, "ETag": '"x"'}, CONTENT[:99]), "another revision"),
        ((200, {}, b"<html>"), "HF_ENDPOINT can name a mirror"),
    ],
    ids=["gated", "refused", "revision", "portal"],
)
def test_a_refusal_of_the_hub_is_named(hosts, get, tmp_path, fault, message):
    hosts.head_faults += [fault]
    with pytest.raises(DownloadError, match=message):
        get(HUB, content=CONTENT[:99])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "kind"), [(CONTENT, "sha256"), (b"in git", "git")], ids=["lfs", "git"]
)
def test_the_hubs_checksum_catches_damage(get, content, kind):
    with pytest.raises(DownloadError, match=f"its {kind} checksum is not"):
        get(HUB, content[::-1], content=content)
    assert get(HUB, content=content) == content


@pytest.mark.parametrize("where", [HUB, RAW])
def test_a_file_that_never_has_its_checksum_is_not_kept(get, tmp_path, where):
    known = Checksum("sha256", hashlib.sha256(b"other").hexdigest())
    with pytest.raises(DownloadError, match=f"sha256 checksum is not {known.value}"):
        get(where, known=known)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda handler, content: None, "no connection.* MEDTASKS_GITHUB_RAW"),
        ((429, {}), "too many"),
    ],
)
def test_a_host_that_keeps_failing_is_given_up_for_all_files(hosts, get, fault, message):
    for _ in range(2):
        with pytest.raises(DownloadError, match=message):
            get(RAW, *[fault] * 5)
    assert len(hosts.asked) == 5


def test_offline_asks_no_host(hosts, get, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for where in (HUB, RAW, RELEASE):
        with pytest.raises(DownloadError, match="HF_HUB_OFFLINE is set"):
            get(where)
    assert not hosts.asked
