"""The real data, which lies beside the repository and never in it."""

import json
import os
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED_DATA = (REPOSITORY.parent / "shared" / "data").resolve()
NER_SETS = (
    "mrner_disease",
    "mrner_medicine",
    "nrner",
    "bc2gm_jp",
    "bc5chem_jp",
    "bc5disease_jp",
    "jnlpba_jp",
    "ncbi_disease_jp",
)


def stop_for_lack_of(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def shared(name=""):
    path = SHARED_DATA / name
    if not path.exists():
        stop_for_lack_of(f"the real data at ../shared/data/{name}")
    return path


def shared_json(name):
    return json.loads(shared(name).read_text(encoding="utf-8"))


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows]
    path.write_text("".join(lines), encoding="utf-8")
    return path


def asclepius_rows():
    return shared_json("asclepius/bench_data/Asclepius_bench.json")


def jmedbench_rows(name, split="test"):
    return read_jsonl(shared(f"jmedbench/as_jmedbench/{name}/{split}.jsonl"))


def jmedbench_root(root, name, test, train=None, *, authors_wording=False):
    """A data root that holds these rows as one JMedBench data set."""
    for split, rows in (("test", test), ("train", train)):
        if rows:
            write_jsonl(root / "jmedbench" / name / f"{split}.jsonl", rows)
    if authors_wording:
        shutil.copyfile(shared("jmedbench/prompts.json"), root / "jmedbench" / "prompts.json")
    return root
