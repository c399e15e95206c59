"""Has a released version write its `stored.zip` and `interface.json`, which the tests open.

Run `python -m tests.released.write COMMIT` in a clone that has the history. The data is the pack's
sample, with smaller images, and every server is on loopback. The one edit to what that version
writes is that `/released` stands for the temporary folder.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from medtasks import sample_path, tasks_path
from medtasks.cli.main import main
from tests.released import usage
from tests.support.hosts import Hosts, picture, zipped

HERE = Path(__file__).resolve().parent
NRNER_ROWS = 90  # the benchmark's number, without which a download is not `official`


def start_the_released_version(commit):
    with tempfile.TemporaryDirectory() as name:
        top = Path(name).resolve()
        archive = subprocess.check_output(["git", "archive", commit], cwd=HERE.parents[1])
        subprocess.run(["tar", "-x", "-C", top], input=archive, check=True)
        (top / "stored").mkdir()
        variables = {k: v for k, v in os.environ.items() if not k.startswith(("MEDTASKS", "HF_"))}
        variables |= usage.JUDGE | {
            "PYTHONPATH": os.pathsep.join(map(str, (top / "utils", HERE.parents[1]))),
            "HF_HOME": str(top / "hub"),
        }
        command = [sys.executable, "-m", "tests.released.write", commit, top]
        subprocess.run(command, cwd=top / "stored", env=variables, check=True)


def write(commit, top):
    (home := HERE / commit).mkdir(exist_ok=True)
    assert tasks_path().is_relative_to(top)
    import lm_eval.evaluator

    lm_eval.evaluator.add_env_info = lambda results: None  # a description of this machine
    copy_the_sample()
    with Hosts() as hosts, usage.model_and_judge() as (model, _):
        os.environ.update(hosts.variables)
        download(hosts)
        model.answer = reply
        printed = {"run": usage.run_chat_model("chat")}
        usage.as_json("run --tasks jmedbench_crade --model dummy --data-dir data -o local")
        usage.as_json("run --tasks jmedbench_nrner --model dummy --data-dir downloads -o whole")
        if commit != usage.FIRST:
            usage.as_json("score chat --judge -o judged")
            interrupt_a_run(model)
            shutil.copy(top / "docs/adding-a-benchmark.md", ".")
        store(top, home)
        printed |= {command: usage.as_json(command) for command in usage.COMMANDS}
    pages = "".join(path.read_text(encoding="utf-8") for path in top.glob("docs/*.md"))
    interface = {
        "metrics": usage.metrics_by_name(),
        "flags": usage.flags_by_command(),
        "variables": {"documented": re.findall(r"MEDTASKS_[A-Z_]*[A-Z]\b", pages)},
        "printed": {command: usage.key_paths(output) for command, output in printed.items()},
        "stored": {"chat": usage.stored_keys("chat")},
    }
    sections = (
        f'"{title}": {{\n'
        + ",\n".join(f'  "{key}": {json.dumps(sorted({*part[key]}))}' for key in sorted(part))
        + "\n}"
        for title, part in interface.items()
    )
    (home / "interface.json").write_text("{\n" + ",\n".join(sections) + "\n}\n")


def copy_the_sample():
    shutil.copytree(sample_path(), "data")
    for shade, path in enumerate(sorted(Path("data").glob("*/images/*"))):
        path.write_bytes(picture(shade, "PNG" if path.suffix == ".png" else "JPEG"))


def download(hosts):
    """One table from the Hub, and images from an archive. The rest is not there to be had."""
    row = json.loads(Path("data/jmedbench/nrner/test.jsonl").read_bytes().splitlines()[0])
    rows = (json.dumps(row | {"sample_id": f"nrner_{n}"}) + "\n" for n in range(NRNER_ROWS))
    hosts.publish("jmedbench", "data", "nrner/test.jsonl", "".join(rows))
    images = {f"images/{p.name}": p.read_bytes() for p in Path("data/asclepius/images").iterdir()}
    hosts.publish("asclepius", "release", "images.zip", zipped(images))
    Path("downloads/asclepius").mkdir(parents=True)
    shutil.copy("data/asclepius/Asclepius_bench.json", "downloads/asclepius")
    usage.as_json("data fetch asclepius jmedbench --data-dir downloads")


def reply(request):
    if "翻訳" in request.text or "findings" in request.text.lower():
        return "No acute disease. 患者は発熱した。"
    return "AB"[len(request.text) % 2]


def interrupt_a_run(model):
    """The credit runs out a few requests before the end."""
    answers = iter([usage.KEPT] * (len(model.requests) - 3))
    model.answer = lambda request: next(answers, (402, {}))
    assert main(usage.chat_command("interrupted").split())


def store(top, home):
    with zipfile.ZipFile(home / "stored.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(filter(Path.is_file, Path().rglob("*"))):
            content = path.read_bytes()
            if path.name.startswith(("results_", "samples_")):
                content = content.replace(bytes(top), b"/released")
            for folder in (top, sys.prefix, HERE.parents[1]):
                assert os.fsencode(folder) not in content, path
            archive.writestr(path.as_posix(), content)


if __name__ == "__main__":
    commit, *top = sys.argv[1:]
    write(commit, Path(*top)) if top else start_the_released_version(commit)
