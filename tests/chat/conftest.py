import json

import pytest

from tests.support.harness import run
from tests.support.services import TASK, questions, right


@pytest.fixture(scope="session")
def forty(tmp_path_factory):
    return questions(tmp_path_factory.mktemp("forty"))


@pytest.fixture(params=[1, 8])
def concurrency(request):
    return request.param


@pytest.fixture
def chat(server, concurrency, waits):
    """The harness's arguments for the server, as a user gives them: without `max_retries`."""
    server.answer = right
    options = server.chat(num_concurrent=concurrency)
    del options["model_args"]["max_retries"]
    return options


@pytest.fixture
def ask(chat, forty):
    """Runs the 40 questions through the harness."""

    def through_the_harness(tasks=TASK, model_args=None, **options):
        given = chat | {"model_args": chat["model_args"] | (model_args or {})}
        return run(tasks, **{"data": forty, **given, **options})

    return through_the_harness


@pytest.fixture
def launch(medtasks, chat, forty, tmp_path):
    """Runs them through `medtasks run`, into `out`."""

    def through_the_command(*flags, tasks=TASK, **model_args):
        return medtasks(
            *("run", "--tasks", tasks, "--data-dir", forty, "--output_path", tmp_path / "out"),
            *("--model", chat["model"], "--apply_chat_template", *flags),
            *("--model_args", json.dumps(chat["model_args"] | model_args)),
        )

    return through_the_command
