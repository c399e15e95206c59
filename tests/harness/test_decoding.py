"""A run decodes as its task and flags say, on every back end, and its record says the same."""

import json
import shutil
from collections import Counter

import pytest
import torch
from lm_eval._cli import HarnessCLI
from lm_eval.api.instance import Instance
from lm_eval.models.hf_vlms import HFMultimodalLM
from lm_eval.models.huggingface import HFLM
from lm_eval.tasks import TaskManager

from medtasks import MedtasksError, tasks_path
from medtasks.harness.bridge.backends import backend_for
from medtasks.harness.bridge.backends.transformers_text import TransformersBackend
from tests.support import services
from tests.support.harness import SAMPLE, local_gsm8k, prompts, record, replies, run
from tests.support.saved_runs import results_of

TEXT, IMAGES = "mediconfusion_mc_blind", "mediconfusion_mc"
CAP = {"max_gen_toks": 12}
CHECKPOINTS = [
    {"repetition_penalty": 5.0},
    {"num_beams": 3},
    {"max_new_tokens": 2},
    {"suppress_tokens": list(range(4, 200))},
    {"sequence_bias": [[[70], 50.0]]},
]


def loaded(folder, task=TEXT, **options):
    return (HFLM if task == TEXT else HFMultimodalLM)(str(folder), device="cpu", **options)


def with_settings(folder, copy, settings):
    path = shutil.copytree(folder, copy) / "generation_config.json"
    special = {k: v for k, v in json.loads(path.read_text()).items() if k.endswith("_token_id")}
    path.write_text(json.dumps(special | settings))
    return copy


def answers(model, task=TEXT, flags=(), **options):
    return replies(run(task, model=model, gen_kwargs=CAP | dict(flags), **options), task)


def plain_greedy(model, prompt, tokens=12):
    """With no use of `generate`."""
    written = model.tokenizer.encode(prompt)
    start = len(written)
    with torch.no_grad():
        while len(written) < start + tokens and written[-1] != model.tokenizer.eos_token_id:
            written.append(int(model.model(torch.tensor([written])).logits[0, -1].argmax()))
    return model.tokenizer.decode(written[start:], skip_special_tokens=True)


@pytest.mark.parametrize("settings", CHECKPOINTS, ids=lambda each: next(iter(each)))
def test_a_checkpoint_supplies_only_its_special_tokens(llama, tmp_path, settings):
    model = loaded(with_settings(llama, tmp_path / "own", settings))
    results = run(TEXT, model=model, gen_kwargs=CAP, limit=1)
    ((prompt,), (reply,)) = prompts(results, TEXT).values(), replies(results, TEXT).values()
    assert reply == plain_greedy(model, prompt)
    assert record(results, TEXT)["decoding"] == {
        "do_sample": False,
        "temperature": 0,
        "max_gen_toks": 12,
        "until": [],
    }
    assert record(results, TEXT)["seed"] is None
    stock = Instance("generate_until", {}, (prompt, {"until": [], **CAP}), 0)
    assert model.generate_until([stock]) != [reply], "other tasks keep the checkpoint's settings"


def test_its_end_tokens_still_end_a_response(llama, tmp_path):
    model = loaded(with_settings(llama, tmp_path / "own", {"eos_token_id": list(range(260))}))
    assert {len(reply) for reply in answers(model, limit=1).values()} == {1}


def test_the_same_holds_with_images_and_an_adapter(llava, tmp_path):
    from peft import LoraConfig, get_peft_model

    own = with_settings(llava, tmp_path / "own", {"repetition_penalty": 5.0, "max_new_tokens": 2})
    model = loaded(own, IMAGES)
    idle = LoraConfig(task_type="CAUSAL_LM", target_modules=["q_proj"])  # its weights start at 0
    model._model = get_peft_model(model.model, idle).eval()
    assert answers(model, IMAGES, limit=2) == answers(loaded(llava, IMAGES), IMAGES, limit=2)


@pytest.mark.parametrize(
    ("settings", "is_served"),
    [
        ({}, True),
        ({"do_sample": True, "temperature": 0.6, "top_k": 20, "repetition_penalty": 1.0}, True),
        ({"repetition_penalty": 1.05}, False),
        ({"max_new_tokens": 2}, False),
    ],
)
def test_what_a_release_cached_serves_only_if_it_was_greedy(
    llama, tmp_path, monkeypatch, settings, is_served
):
    model = loaded(with_settings(llama, tmp_path / "own", settings))
    options = {"limit": 1, "use_cache": str(tmp_path / "cache")}
    with monkeypatch.context() as released:  # which kept every response under its plain key
        released.setattr(TransformersBackend, "was_miscomputed", lambda *_: False)
        released.setattr(TransformersBackend, "ask_stock", lambda *_: ["released"])
        answers(model, **options)
    now = answers(model, **options)
    assert (list(now.values()) == ["released"]) == is_served
    monkeypatch.setattr(TransformersBackend, "ask_stock", None)
    assert answers(model, **options) == now


@pytest.mark.parametrize("task", [TEXT, IMAGES])
def test_a_sample_follows_from_the_seed_alone(llama, llava, tmp_path, task):
    own = {"do_sample": True, "top_k": 1}
    folder = with_settings(llama if task == TEXT else llava, tmp_path / "own", own)
    one, four, warm = loaded(folder, task), loaded(folder, task, batch_size=4), {"temperature": 0.6}
    rows = []
    four.model.lm_head.register_forward_hook(lambda *call: rows.append(len(call[2])))

    results = run(task, model=one, gen_kwargs=CAP | warm, seed=1)
    first, said = replies(results, task), record(results, task)
    assert (said["decoding"]["do_sample"], said["decoding"]["temperature"]) == (True, 0.6)
    assert said["seed"] == 1
    cache = str(tmp_path / "cache")
    answers(four, task, warm, seed=1, samples={task: [4]}, use_cache=cache)
    rows.clear()
    assert answers(four, task, warm, seed=1, use_cache=cache) == first
    assert max(rows) > 1, "requests with different seeds must still share a batch"
    second = answers(four, task, warm, seed=2, use_cache=cache)
    assert sum(first[item] != second[item] for item in first) >= 5


@pytest.mark.parametrize("flags", [{}, {"top_k": 3}, {"top_k": -1, "top_p": 0.5}])
def test_samples_have_the_distribution_that_the_flags_ask_for(llama, flags):
    """By default with no top-k, which transformers would set to 50."""
    model, count = loaded(llama, batch_size=500), 1000
    settings = {"until": [], "max_gen_toks": 1, "do_sample": True, "temperature": 2} | flags
    drawn = Counter()
    model.tok_decode = lambda tokens, skip_special_tokens=True: (
        drawn.update(tokens if skip_special_tokens else ()) or "x"
    )
    backend_for(model).replies(
        [Instance("generate_until", {}, ("Q", settings | {"seed": n}), 0) for n in range(count)], {}
    )
    with torch.no_grad():
        logits = model.model(torch.tensor([model.tok_encode("Q")])).logits[0, -1]
    chances, tokens = (logits / 2).softmax(-1).sort(descending=True)
    if flags:
        kept = 3 if flags["top_k"] == 3 else int((chances.cumsum(0) < 0.5).sum()) + 1
        chances[kept:] = 0
        assert drawn.keys() <= set(tokens[:kept].tolist())
    seen = torch.tensor([drawn[token] / count for token in tokens.tolist()])
    gap = (seen.cumsum(0) - (chances / chances.sum()).cumsum(0)).abs().max()
    assert gap < 1.63 / count**0.5  # Kolmogorov and Smirnov's bound, at 1%


def test_the_apis_penalties_work_on_a_local_model_too(llama):
    model, written = loaded(llama), []
    model.tok_decode = lambda tokens, skip_special_tokens=True: written.append(tokens) or "x"
    for flags in ({}, {"presence_penalty": 100}, {"frequency_penalty": 100}):
        answers(model, flags={"max_gen_toks": 40} | flags, limit=1)
    plain, *penalised = [each for each in written if isinstance(each, list)]
    assert len(set(plain)) < len(plain)
    assert [len(set(each)) == len(each) for each in penalised] == [True, True]


@pytest.mark.parametrize("concurrent", [1, 3])
@pytest.mark.parametrize("kind", ["chat", "completions"])
def test_an_api_gets_a_seed_for_each_item_and_is_cached_by_it(server, tmp_path, kind, concurrent):
    server.answer = lambda request: str(request.body["seed"])
    options = getattr(server, kind)(num_concurrent=concurrent) | {"use_cache": str(tmp_path / "c")}
    runs = [run(TEXT, gen_kwargs={"do_sample": True}, seed=seed, **options) for seed in (1, 2, 1)]
    first, second, again = (replies(each, TEXT) for each in runs)
    assert (len({*first.values(), *second.values()}), len(server.requests)) == (12, 12)
    assert again == first
    assert list(first.values()) == [
        str(sample["arguments"][0][1]["seed"]) for sample in runs[0]["samples"][TEXT]
    ]
    assert {request.body["temperature"] for request in server.requests} == {1}
    assert [record(each, TEXT)["seed"] for each in runs] == [1, 2, 1]


def test_greedy_responses_serve_every_seed_unless_the_service_sampled_them(server, tmp_path):
    for seed in (None, 1):
        run(TEXT, seed=seed, limit=1, use_cache=str(tmp_path / "greedy"), **server.chat())
    assert len(server.requests) == 1

    server.answer = services.claude(lambda request: str(request.body["seed"]))
    options = {"limit": 1, "use_cache": str(tmp_path / "sampled"), **server.chat()}
    runs = [run(TEXT, seed=seed, **options) for seed in (None, 1, 2)]
    assert [list(replies(each, TEXT).values()) for each in runs] == [["1234"], ["1"], ["2"]]
    said, asked = record(runs[1], TEXT), len(server.requests)
    assert (said["decoding"]["do_sample"], said["decoding"]["temperature"]) == (True, None)
    assert said["seed"] == 1
    assert replies(run(TEXT, seed=1, **options), TEXT) == replies(runs[1], TEXT)
    assert len(server.requests) == asked


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"do_sample": False, "temperature": 0.6}, "contradicts"),
        ({"do_sample": True, "temperature": 0}, "contradicts"),
        ({"temperature": -1}, "a number from 0"),
        ({"top_p": "high"}, "top_p must be a number"),
        ({"temperature": 1, "seed": 5}, "--gen_kwargs and --seed give different seeds"),
    ],
)
def test_flags_with_no_one_meaning_are_refused(server, flags, message):
    with pytest.raises(MedtasksError, match=message):
        run(TEXT, gen_kwargs=flags, seed=7, **server.chat())
    assert not server.requests


KEY = "0pen-5esame-4242"


def command(server, folder, tasks, key=KEY):
    address = server.chat()["model_args"]["base_url"]
    return [
        *("run", "--tasks", tasks, "--limit", "1", "--apply_chat_template", "--show_config"),
        *("--model", "local-chat-completions", "--model_args", f"model=m,base_url={address}"),
        *("--metadata", json.dumps({"data_dir": str(SAMPLE)}), "--log_samples", "--seed", "3"),
        *("--output_path", str(folder / "out"), "--use_cache", str(folder / "cache")),
        *("--gen_kwargs", f"api_key={key},temperature=0.5", "--write_out"),
    ]


def files_with_the_key(folder):
    return [p.name for p in folder.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]


@pytest.fixture
def quick_start(monkeypatch):
    """Without the index of the harness's own tasks, and with the log left to the test."""

    def manager(**options):
        return TaskManager(**options | {"include_defaults": False})

    monkeypatch.setattr("lm_eval.tasks.TaskManager", manager)
    monkeypatch.setattr("medtasks.harness.launch.TaskManager", manager)
    monkeypatch.setattr("lm_eval.utils.setup_logging", lambda *_level: None)


@pytest.mark.usefixtures("quick_start")
def test_medtasks_run_sends_a_key_in_gen_kwargs_and_shows_it_nowhere(
    server, medtasks, tmp_path, caplog
):
    caplog.set_level("INFO")
    ours = ("--include_path", local_gsm8k(tmp_path))
    status, *printed = medtasks(*command(server, tmp_path, f"sums,{TEXT}"), *ours)
    assert status == 0
    assert [request.body["api_key"] for request in server.requests] == [KEY, KEY]
    assert KEY not in "".join([*printed, caplog.text])
    assert not files_with_the_key(tmp_path)
    assert record(results_of(tmp_path / "out"), TEXT)["decoding"]["api_key"] == "(hidden)"

    assert medtasks(*command(server, tmp_path, TEXT, key="another-key-1"))[0] == 0
    assert len(server.requests) == 2, "a new key is no new request"

    server.answer = lambda request: services.error(400, f"Bad key {request.body['api_key']}")
    status, *printed = medtasks(*command(server, tmp_path / "new", TEXT))
    assert (status, "Bad key (hidden)" in "".join(printed)) == (2, True)


@pytest.mark.usefixtures("quick_start")
def test_lm_eval_takes_its_seed_and_hides_the_key_once_a_task_has_loaded(
    server, tmp_path, monkeypatch, capsys, caplog
):
    caplog.set_level("INFO")
    flags = [*command(server, tmp_path, TEXT), "--include_path", str(tasks_path())]
    monkeypatch.setattr("sys.argv", ["lm_eval", *flags])
    cli = HarnessCLI()
    cli.execute(cli.parse_args())
    assert server.requests[0].body["api_key"] == KEY
    assert record(results_of(tmp_path / "out"), TEXT)["seed"] == 3
    assert not files_with_the_key(tmp_path)
    assert KEY not in "".join(capsys.readouterr())
    (before_any_task_loads,) = [line for line in caplog.text.splitlines() if KEY in line]
    assert "specified through cli" in before_any_task_loads
