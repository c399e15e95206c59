import gc
import os
import shutil

import pytest
from hypothesis import settings

from medtasks import sample_path
from medtasks.cli.main import main
from medtasks.harness.bridge.command import sharing_the_index
from tests.support.browser import chromium
from tests.support.server import JudgeServer, Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# These go first, so that neither worker is left with one of them at the end.
_SLOWEST_FILES = (
    *("test_contamination", "test_jmedbench_likelihoods", "test_asclepius", "test_ranks"),
    *("test_pack", "test_command_line", "test_report"),
)


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(_SLOWEST_FILES)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """No test sees the data or the settings of whoever runs it."""
    for name in [name for name in os.environ if name.startswith("MEDTASKS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MEDTASKS_DATA", str(tmp_path / "no-data"))
    monkeypatch.setenv("MEDTASKS_JUDGE_CACHE", str(tmp_path / "verdicts"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # for tests that name no data root
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("medtasks.harness.bridge.keeping.rescue.user_cache_path", tmp_path.joinpath)


@pytest.fixture(autouse=True)
def small_heap():
    """Searching torch's and transformers' objects for garbage would take a tenth of the time."""
    gc.set_threshold(20_000, 20)
    gc.freeze()


@pytest.fixture(autouse=True)
def no_environment_report(monkeypatch):
    """The harness would spend seconds of every run listing the installed packages."""
    monkeypatch.setattr("lm_eval.evaluator.add_env_info", lambda results: None)


@pytest.fixture(scope="session", autouse=True)
def pack_is_indexed_once():
    """Reading its YAML files again would take most of the time of each run."""
    with sharing_the_index():
        yield


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the chat client would have waited, each time."""
    asked = []

    async def pause(seconds, _stopping):
        asked.append(seconds)

    monkeypatch.setattr("medtasks.chat.retries.pause", pause)
    return asked


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def judge(monkeypatch):
    with JudgeServer() as running:
        monkeypatch.setenv("MEDTASKS_JUDGE_MODEL", "the-judge")
        monkeypatch.setenv("MEDTASKS_JUDGE_URL", f"http://127.0.0.1:{running.server_port}/v1")
        monkeypatch.setenv("MEDTASKS_JUDGE_KEY", "sk-judge-secret")
        yield running


@pytest.fixture
def no_exam(monkeypatch):
    """For tests that script or count the judge's calls about a run's own responses."""
    monkeypatch.setattr("medtasks.judge.grading.examine", lambda *_: None)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def data(tmp_path):
    """A copy of the sample, to edit."""
    return shutil.copytree(sample_path(), tmp_path / "data")


@pytest.fixture(scope="session")
def llava(tmp_path_factory):
    from tests.support.tiny_models import save_llava

    return save_llava(tmp_path_factory.mktemp("llava"))


@pytest.fixture(scope="session")
def gemma(tmp_path_factory):
    from tests.support.tiny_models import save_gemma

    return save_gemma(tmp_path_factory.mktemp("gemma"))


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    from tests.support.tiny_models import save_llama

    return save_llama(tmp_path_factory.mktemp("llama"))


@pytest.fixture
def medtasks(capsys, monkeypatch):
    """Runs the command in this process, and gives its status, output and errors."""
    monkeypatch.setattr("lm_eval.utils.setup_logging", lambda *_: None)  # it outlives the test

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
