"""`medtasks data fetch`, with the pack's own manifests, against hosts on loopback."""

import json
import stat
import subprocess
import sys
import threading
import zipfile

import pytest

from medtasks import tasks_path
from medtasks.data.fetch.manifest import manifest_of
from medtasks.data.folder import DataFolder
from medtasks.inventory.check import specs_by_benchmark
from tests.support import upstream
from tests.support.harness import SAMPLE
from tests.support.hosts import picture, stall_after, zipped
from tests.support.shared import shared, shared_json


@pytest.fixture(scope="module")
def specs():
    return specs_by_benchmark([])


@pytest.fixture
def fetch(hosts, medtasks, tmp_path, monkeypatch, specs):
    # Reading all the YAML takes longer than these downloads.
    monkeypatch.setattr(
        "medtasks.inventory.fetch.specs_by_benchmark", lambda names: {n: specs[n] for n in names}
    )

    def run(benchmark):
        status, output, errors = medtasks("data", "fetch", benchmark, "--json")
        result = json.loads(output)[benchmark]
        assert status == (2 if result["errors"] else 0)
        return result | {"stderr": errors}

    return run


@pytest.fixture
def root(tmp_path):
    return tmp_path / "no-data"  # MEDTASKS_DATA


def visible(root, benchmark):
    folder = DataFolder(root, benchmark)
    return {path.relative_to(folder.path).as_posix(): path.read_bytes() for path in folder.files}


def test_the_manifests_agree_with_the_tasks(specs):
    for name, tasks in specs.items():
        manifest = manifest_of(tasks_path() / name)
        listed = {entry.name for entry in manifest.not_public}
        hooks = [spec.hooks for spec in tasks]
        for source in {s for h in hooks for s in (h.source(), h.demonstration_source()) if s}:
            files = [f for f in manifest.files if source.name in (f.name, f.needed_by)]
            assert bool(files) != (source.name in listed), source.name
            assert not (files and source.credentialed)
        own_wording = json.loads((tasks_path() / name / "wording.json").read_bytes())
        theirs = {key for key, entry in own_wording.items() if "authors_sha256" in entry}
        assert set(manifest.wording) == theirs
        assert all(origin.revision or origin.note for origin in manifest.origins.values())


def test_asclepius(hosts, fetch, root):
    images = upstream.publish_asclepius(hosts)
    result = fetch("asclepius")
    assert (result["downloaded"], result["errors"]) == (2 + 2798, [])
    assert "100%" in result["stderr"]
    files = visible(root, "asclepius")
    wording, theirs = json.loads(files.pop("prompts.json")), shared_json("asclepius/prompts.json")
    assert wording == {key: theirs[key] for key in wording}
    assert files.pop("Asclepius_bench.json")
    assert files == images
    assert not list((root / "asclepius" / ".medtasks" / "parts").iterdir())

    hosts.asked.clear()
    assert (fetch("asclepius")["downloaded"], hosts.asked) == (0, [])

    (root / "asclepius" / "images" / "img001.png").write_bytes(b"damaged")
    (root / "asclepius" / "images" / "img002.png").unlink()
    assert fetch("asclepius")["downloaded"] == 2
    assert visible(root, "asclepius").items() >= images.items()


def test_mediconfusion_keeps_what_it_gets_and_lists_the_rest(hosts, fetch, root):
    figures = upstream.publish_mediconfusion(hosts)
    article, name, _ = figures[20115]
    hosts.publish_figure(article, 10, name, picture(1))
    hosts.publish_figure(article, 2, name, picture(2))
    hosts.publish_figure(f"{article}0", 1, name, picture(3))  # a longer id
    article, name, content = figures[20001]
    hosts.files[f"/pmc/metadata/{article}.1.json"] = b'{"media_urls": null}'
    hosts.publish_figure(article, 10, name, picture(4))
    hosts.publish_figure(article, 2, name, content)
    hosts.faults["/".join(figures[20002][:2]).replace("/", ".1/")] += [(403, {})]
    hosts.faults["/".join(figures[20003][:2]).replace("/", ".1/")] += [picture(5)] * 5
    hosts.faults["/".join(figures[20004][:2]).replace("/", ".1/")] += [picture(6)]

    result = fetch("mediconfusion")
    refused, damaged = sorted(result["errors"])
    assert "Image 20002 could not be downloaded" in refused
    assert "HTTP 403" in refused
    assert f"put it at {root / 'mediconfusion' / 'images' / '20002.jpg'}" in refused
    assert "md5 checksum" in damaged
    assert "PMC3094658 has 3 versions" in result["stderr"]
    assert result["downloaded"] == 3 + 226

    assert fetch("mediconfusion")["downloaded"] == 2
    expected = {f"images/{id_}.jpg": content for id_, (_, _, content) in figures.items()}
    assert visible(root, "mediconfusion").items() >= expected.items()


def test_medthinkvqa_and_the_cases_that_are_not_public(hosts, fetch, root, medtasks):
    sample = visible(SAMPLE, "medsyn")
    table = sample["medthinkvqa.jsonl"]
    hosts.publish("medsyn", "medthinkvqa", "test.jsonl", table)
    images = {name: data for name, data in sample.items() if f'"{name}"'.encode() in table}
    for name, data in images.items():
        hosts.publish("medsyn", "medthinkvqa", name, data)
    result = fetch("medsyn")
    named = [entry.partition(":")[0] for entry in result["not_public"]]
    assert named == ["en.jsonl", "zh.jsonl", "ja.jsonl"]
    expected = {f"MedThinkVQA/{name}": data for name, data in images.items()}
    assert visible(root, "medsyn") == expected | {"MedThinkVQA/test.jsonl": table}
    assert medtasks("data", "check", "medsyn")[0] == 0
    (root / "medsyn" / "MedThinkVQA" / "images" / "ct_normal.png").unlink()
    assert "1 of the 4 images" in medtasks("data", "check", "medsyn")[2]


def test_clinicbench_never_asks_for_credentialed_data(hosts, fetch, root):
    upstream.publish_clinicbench(hosts)
    ids = shared("clinicbench/samples/pubmedqa_test_ground_truth.json").read_bytes()
    hosts.publish("clinicbench", "pubmedqa", "data/test_ground_truth.json", ids)
    result = fetch("clinicbench")
    assert sorted(visible(root, "clinicbench")) == [
        "Drug-Interaction-for-Emerging-Drugs.csv",
        "Pharmacology-QA.xlsx",
        "Treatment-Recommendation.csv",
        "prompts.json",
        "test_ground_truth.json",
    ]
    assert len(result["errors"]) == 18  # the other public files, which this host lacks
    private = [entry.partition(":")[0] for entry in result["not_public"]]
    assert len(private) == 4
    assert not any(map(hosts.requests_for, private))


def test_an_image_path_in_a_download_cannot_lead_outside(hosts, fetch, tmp_path):
    table = (SAMPLE / "medsyn" / "medthinkvqa.jsonl").read_text().replace('"images/', '"../../')
    hosts.publish("medsyn", "medthinkvqa", "test.jsonl", table)
    assert "is no path below the file's folder" in fetch("medsyn")["errors"][0]
    assert not hosts.requests_for(".png")


def test_nothing_is_downloaded_into_the_sample(hosts, medtasks):
    status, _, errors = medtasks("data", "fetch", "--data-dir", SAMPLE)
    assert (status, hosts.asked) == (2, [])
    assert "is the sample" in errors


def test_a_corrupt_table_is_fetched_again_and_the_old_one_kept(hosts, fetch, root):
    upstream.publish_jmedbench(hosts)
    assert fetch("jmedbench")["downloaded"] == 40 + 1
    whole = visible(root, "jmedbench")
    (root / "jmedbench" / "crade" / "test.jsonl").write_bytes(whole["crade/test.jsonl"][:-1] + b" ")
    (root / "jmedbench" / "prompts.json").write_bytes(b"")
    assert fetch("jmedbench")["downloaded"] == 2
    assert visible(root, "jmedbench") == whole
    (kept,) = (root / "jmedbench" / ".medtasks" / "replaced").glob("*/test.jsonl")
    assert kept.read_bytes().endswith(b" ")


def test_a_cut_file_that_no_checksum_covers_is_not_kept(hosts, fetch, root):
    table = (SAMPLE / "clinicbench" / "iu-xray.json").read_bytes()
    hosts.publish("clinicbench", "withdrawn", "datasets/iu-xray/iu-xray.json", table)
    hosts.faults["iu-xray.json"] += [table[:-20]]
    assert "cut short or damaged" in str(fetch("clinicbench")["errors"])
    assert not visible(root, "clinicbench")
    assert fetch("clinicbench")["downloaded"] == 1


def test_a_users_own_copy_is_left_alone(hosts, fetch, root):
    upstream.publish_jmedbench(hosts)
    own = root / "jmedbench" / "mine" / "crade" / "test.csv"
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    (warning,) = fetch("jmedbench")["warnings"]
    assert f"{own} is your own copy" in warning
    assert own.read_text() == "mine"
    assert not hosts.requests_for("crade/test.jsonl")


def test_wording_that_is_not_the_authors_is_not_written(hosts, fetch, root):
    upstream.publish_jmedbench(hosts)
    hosts.publish("jmedbench", "code", "templates/nli.py", "TEMPLATE_SET = exit()")
    (error,) = fetch("jmedbench")["errors"]
    assert "templates/nli.py does not hold the authors' templates.sts.instructed" in error
    assert "prompts.json" not in visible(root, "jmedbench")


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.fixture
def small_asclepius(hosts, root):
    """The user has the sample's questions and a wording, and lacks only the images."""
    (root / "asclepius").mkdir(parents=True)
    (root / "asclepius" / "prompts.json").write_text("{}")
    table = (SAMPLE / "asclepius" / "Asclepius_bench.json").read_bytes()
    (root / "asclepius" / "Asclepius_bench.json").write_bytes(table)
    return {f"images/{p.name}": p.read_bytes() for p in (SAMPLE / "asclepius" / "images").iterdir()}


@pytest.mark.parametrize(
    "member", ["../../vital_signs.png", "..\\x.png", "/x.png", "a/C:x.png", link("images/x.png")]
)
def test_no_member_leads_outside(hosts, fetch, small_asclepius, tmp_path, member):
    hosts.publish("asclepius", "release", "images.zip", zipped(small_asclepius | {member: b".."}))
    (error,) = fetch("asclepius")["errors"]
    assert "leads outside its folder" in error
    assert not list(tmp_path.rglob("*.png"))


def test_an_archive_past_the_limit_is_refused_unopened(hosts, fetch, small_asclepius, tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as archive:
        for name in ("images/vital_signs.png", "images/bone_whole.png"):
            archive.writestr(name, b"x")
            archive.getinfo(name).file_size = 25 * 2**30 + 1
    hosts.publish("asclepius", "release", "images.zip", (tmp_path / "bomb.zip").read_bytes())
    assert "unpacks to more than 50 GiB, the limit" in fetch("asclepius")["errors"][0]
    assert not list(tmp_path.rglob("*.png"))


def test_a_damaged_archive_is_fetched_again(hosts, fetch, small_asclepius, root):
    whole = zipped(small_asclepius)
    hosts.publish("asclepius", "release", "images.zip", whole)
    hosts.faults["images.zip"] += [whole[:100] + b"?" + whole[101:]]
    assert "the archive is damaged (Bad CRC" in fetch("asclepius")["errors"][0]
    assert not fetch("asclepius")["errors"]
    assert visible(root, "asclepius").items() >= small_asclepius.items()


def test_a_killed_download_is_not_taken_for_whole(hosts, fetch, small_asclepius, root):
    archive = zipped({"padding": bytes(2**18)} | small_asclepius)
    hosts.publish("asclepius", "release", "images.zip", archive)
    hosts.faults["images.zip"] += [stall_after(2**17)]
    before = visible(root, "asclepius")
    with subprocess.Popen([sys.executable, "-m", "medtasks", "data", "fetch", "asclepius"]) as run:
        while run.poll() is None and 2**17 not in [p.stat().st_size for p in root.rglob("parts/*")]:
            hosts.closing.wait(0.02)
        run.kill()
    assert visible(root, "asclepius") == before
    assert fetch("asclepius")["downloaded"] == len(small_asclepius)
    assert not list(root.rglob("parts/*"))
    assert visible(root, "asclepius") == before | small_asclepius


class Killed(BaseException):
    pass


@pytest.mark.parametrize("step", ["medtasks.data.fetch.store.move", "pathlib.Path.replace"])
@pytest.mark.parametrize("survived", [0, 3])
def test_a_kill_while_unpacking(hosts, fetch, small_asclepius, root, monkeypatch, step, survived):
    hosts.publish("asclepius", "release", "images.zip", zipped(small_asclepius))
    calls = iter(range(survived))

    def dying(source, target):
        if next(calls, None) is None:
            raise Killed
        source.rename(target)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(step, dying)
        fetch("asclepius")
    with (root / "asclepius" / ".medtasks" / "receipts.jsonl").open("a") as journal:
        journal.write('\n{"name": "ima')
    images = {name: data for name, data in visible(root, "asclepius").items() if "/" in name}
    assert len(images) == survived
    assert images.items() <= small_asclepius.items()
    assert fetch("asclepius")["downloaded"] == len(small_asclepius) - survived
    assert len(hosts.requests_for("images.zip")) == 1


def test_files_come_side_by_side(hosts, fetch):
    upstream.publish_jmedbench(hosts)
    together = threading.Barrier(4, timeout=20)

    def after_the_others(handler, content):
        together.wait()
        handler.send_file(content)

    hosts.faults["test.jsonl"] += [after_the_others] * 4
    assert not fetch("jmedbench")["errors"]
    assert not together.broken
