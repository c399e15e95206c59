import pytest

from tests.support.hosts import Hosts


@pytest.fixture
def hosts(monkeypatch, tmp_path):
    """Every host is on loopback, so downloads may be allowed."""
    with Hosts() as running:
        running.stand_in(monkeypatch)
        monkeypatch.setenv("HF_TOKEN", "hf_secret")
        yield running


@pytest.fixture
def cache(hosts, monkeypatch, tmp_path):
    """The data root of a user who names none, in this process and in those that it starts."""
    root = tmp_path / "cache" / "medtasks"
    monkeypatch.delenv("MEDTASKS_DATA")
    monkeypatch.setenv("XDG_CACHE_HOME", str(root.parent))
    monkeypatch.setattr("medtasks.data.folder.user_cache_path", lambda name: root)
    return root
