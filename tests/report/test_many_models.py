"""The report's opening table, figures and downloads, for simulated models of known scores."""

import csv
import io
from types import SimpleNamespace
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from medtasks.cli.main import main
from tests.support.browser import choose, copied, downloaded, opened, shown_ids
from tests.support.cases import case, data_root
from tests.support.saved_runs import edited_copy, saved_run
from tests.support.shared import shared, shared_json, write_jsonl

TASK, CASES = "medsyn_en_fdx", 100
# How many of the first cases each model gets right. The first two are one case apart.
RIGHT = {f"m{n}": right for n, right in enumerate([96, 95, 80, 70, 60, 50, 44, 38, 32, 26, 20, 8])}


def save(folder, name, task, replies, *options):
    file = write_jsonl(
        folder / "replies.jsonl", [{"id": i, "reply": r} for i, r in replies.items()]
    )
    arguments = "score", "--task", task, "--predictions", file, "--name", name, *options
    assert main([*map(str, arguments), "-o", str(folder / "runs")]) == 0


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    folder = tmp_path_factory.mktemp("twelve")
    cases = [case(f"c{n}", specialty="Lungs" if n % 4 else "Rarest") for n in range(CASES)]
    data = "--data-dir", data_root(folder / "data", cases)
    (folder / "data/medsyn/en.mapping.yaml").write_text("{file: en.jsonl, confidential: false}")
    for name, right in reversed(RIGHT.items()):
        replies = {f"c{n}": "Croup" if n < right else "Gout" for n in range(CASES)}
        save(folder, name, TASK, replies, *data)
        if name in ("m0", "m2"):
            halved = {id: "Gout" if int(id[1:]) % 2 else reply for id, reply in replies.items()}
            save(folder, name, f"{TASK}_blind", halved, *data)
    assert main(["report", str(folder / "runs"), "-o", str(folder / "page.html")]) == 0
    return SimpleNamespace(runs=folder / "runs", page=folder / "page.html")


@pytest.fixture
def report(medtasks, tmp_path):
    def write(*arguments):
        status, _, errors = medtasks("report", *arguments, "-o", tmp_path / "page.html")
        assert status == 0, errors
        return tmp_path / "page.html"

    return write


def texts_of(svg):
    return [each.text for each in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_twelve_models_open_on_their_ranking(browser, twelve):
    with opened(browser, twelve.page) as page:
        assert page.inner_text("#verdict") == (
            f"{TASK}: m0 scores best, but cannot be told apart from m1."
        )
        box = page.locator(".ranking").first.bounding_box()
        assert box["y"] + box["height"] < 900
        header, *lines = copied(page, ".ranking")
        assert (len(header), header[1].split()[:2]) == (2, ["MEDSYN", "en_fdx"])
        assert [(name, cell.split()[1]) for name, cell in lines] == [
            (name, f"{right}.0") for name, right in RIGHT.items()
        ]
        assert [cell.split()[0] for _, cell in lines[:3]] == ["#1", "#1", "#3"]

        assert not page.is_visible("#verdicts .ranking")
        page.click("#verdicts summary")
        blind = {name: cell for name, _, cell in copied(page, "#verdicts .ranking")}
        assert (blind["m0"].split()[1], blind["m1"]) == ("48.0", "\N{EN DASH}")

        choose(page, task=TASK, right="m2", wrong="m3")
        assert shown_ids(page) == [f"c{n}" for n in range(70, 80)]
        unfolded = page.locator(".card").first.locator(".answer[open] .run-name")
        assert unfolded.all_inner_texts() == ["m2", "m3"]
        choose(page, right="", wrong="(every)", **{"by.specialty": "Rarest"})
        assert shown_ids(page) == ["c96"]


def test_figures_and_tables_download(browser, twelve):
    with opened(browser, twelve.page) as page:
        name, text = downloaded(page, page.locator("#scores").get_by_text("CSV").first)
        rows = [row for row in csv.DictReader(io.StringIO(text)) if row["task"] == TASK]
        assert name.endswith(".csv")
        assert {row["model"]: round(100 * float(row["value"])) for row in rows} == RIGHT
        _, text = downloaded(page, page.locator("#scores").get_by_text("LaTeX").first)
        assert text.index("m1 &") < text.index(r"m2 & \smallbelow{80.0}") < text.index("m3 &")
        name, text = downloaded(page, page.get_by_text("SVG").first)
        assert (name.endswith(".svg"), "var(" in text) == (True, False)
        assert texts_of(text)[0].startswith(TASK)
        assert {"m11", "8.00", "Chance", "33.33", "Bars are 95% intervals."} <= {*texts_of(text)}
        assert ElementTree.fromstring(text).tag == "{http://www.w3.org/2000/svg}svg"


@pytest.mark.parametrize("names", [["m0"], ["m2", "m0"], list(RIGHT)])
def test_at_390_pixels_a_verdict_stays_beside_its_task(browser, report, twelve, names):
    path = twelve.page if len(names) > 2 else report(*(twelve.runs / name for name in names))
    with opened(browser, path, 390) as page:
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        verdicts = page.locator(".verdict:visible")
        assert (
            max(verdicts.evaluate_all("all => all.map(v => v.getBoundingClientRect().right)")) < 390
        )
        said = {
            1: "Beats chance (33.33) by 62.67.",
            2: "m0 is clearly ahead of m2.",
            12: "m0 scores",
        }
        assert verdicts.first.inner_text().startswith(said[len(names)])


def test_two_models_keep_their_differences_and_fold_their_variants(browser, report, twelve):
    name = '=1+1 <b> & "x"'
    with opened(browser, report(f"a{name}={twelve.runs / 'm2'}", twelve.runs / "m0")) as page:
        header, line = copied(page, ".ranking")
        assert header[1:] == [f"a{name}", "m0"]
        assert [cell.split()[:2] for cell in line[1:]] == [["#2", "80.0"], ["#1", "96.0"]]
        page.click(".ranking label")
        assert copied(page, ".ranking")[2][0].startswith(f"{TASK}_blind")
        header, *lines = copied(page, "#differences table")
        found = {line[0].split()[0]: dict(zip(header, line, strict=True)) for line in lines}
        assert (found[TASK]["Better"], found[TASK]["B - A"]) == ("m0", "+16.00")
        page.click(".task summary")
        header, line, *_ = copied(page, ".task table")
        assert dict(zip(header, line, strict=True))["m0"].startswith("96.00")
        assert f"a{name}" in texts_of(downloaded(page, page.get_by_text("SVG").first)[1])


def test_checkpoints_get_a_curve(browser, report, twelve, tmp_path):
    runs = [
        edited_copy(
            twelve.runs / name, tmp_path / name, lambda d, new=new: d.update(model_name=new)
        )
        for name, new in {
            "m4": "step-1000",
            "m5": "step-200",
            "m10": "step-30",
            "m11": "base",
        }.items()
    ]
    with opened(browser, report(*runs)) as page:
        hints = page.locator("#checkpoints svg title").all_text_contents()
        assert [hint.split(", ")[-1].split(" (")[0] for hint in hints] == [
            "base: 8.00",
            "step 30: 20.00",
            "step 200: 50.00",
            "step 1,000: 60.00",
        ]
        assert "base (dashed, 8.00)" in page.locator("#checkpoints text").all_text_contents()
        assert page.inner_text(".last-step") == (
            "Against step 200, the last checkpoint, step-1000, is "
            f"clearly better on {TASK} (+10.00)."
        )


@pytest.mark.parametrize(
    ("last", "said"), [("m1", "not clearly different on 1 of 1"), ("m2", "clearly worse on")]
)
def test_a_phone_tells_two_checkpoints_apart(browser, report, twelve, last, said):
    name = "a-long-name-of-a-tuned-model-checkpoint-{}00".format
    path = report(f"{name(1)}={twelve.runs / 'm0'}", f"{name(2)}={twelve.runs / last}")
    with opened(browser, path, 390) as page:
        assert said in page.inner_text(".last-step")
        assert page.locator("[name=right] option").all_inner_texts()[-2:] == [
            *("…checkpoint-100", "…checkpoint-200")
        ]
        assert page.locator("[name=right]").bounding_box()["width"] > 200
        difference = page.locator("#differences tr", has_not_text="blind").locator("td").first
        box = difference.bounding_box()
        assert difference.inner_text() == f"{RIGHT[last] - RIGHT['m0']}.00"
        assert box["x"] + box["width"] < 370


@pytest.fixture(scope="module")
def five_benchmarks(tmp_path_factory):
    """More tasks than a screen holds."""
    sets = ["crade", "rrtnm", "smdis", "medqa_jp", "medmcqa_jp", "usmleqa_jp", "jmmlu_medical"]
    tasks = ["asclepius", "clinicbench_iu_xray", "mediconfusion", "medsyn_en_ddx", TASK]
    tasks += [f"jmedbench_{name}_gen" for name in sets]
    return saved_run(tmp_path_factory.mktemp("five"), tasks, "A")


@pytest.mark.parametrize("models", [2, 4])
def test_every_benchmark_is_on_the_first_screen(browser, report, five_benchmarks, models):
    runs = (f"a-long-name-of-a-tuned-model-step-{n}={five_benchmarks}" for n in range(models))
    with opened(browser, report(*runs, "--no-items")) as page:
        boxes = page.locator(".panel > .scrolls a:visible").evaluate_all(
            "all => all.map(a => [a.title, a.getBoundingClientRect().toJSON()])"
        )
        seen = {name.split("_")[0] for name, box in boxes if box["bottom"] < 720}
        assert (len(seen), len(boxes)) == (5, 15)
        assert max(box["right"] for _, box in boxes) < 1240


def test_confidential_cases_leave_only_their_scores(report, twelve, tmp_path):
    def conceal(document):
        for config in document["configs"].values():
            config["metadata"]["medtasks"]["confidential"] = True

    run = edited_copy(twelve.runs / "m3", tmp_path / "run", conceal)
    plain = unquote(report(run).read_text(encoding="utf-8"))
    asked = report(run, "--include-credentialed").read_text(encoding="utf-8")
    assert "70.00" in plain
    for secret in ("Rarest", "Croup", '"c99"'):
        assert (secret in plain, secret in asked) == (False, True)


def test_only_whole_runs_stand_beside_published_figures(browser, report, tmp_path):
    task = "mediconfusion_mc"
    ids = [f"{pair}_{n}" for pair in shared_json("mediconfusion/dataset.json") for n in (1, 2)]
    options = "--data-dir", shared(), "--allow-missing"
    save(tmp_path, "whole", task, dict.fromkeys(ids, "A"), *options)
    save(tmp_path, "part", task, dict.fromkeys(ids[:40], "A"), *options)
    with opened(browser, report(tmp_path / "runs", "--no-items")) as page:
        figure = page.locator("figure", has_text="beside published figures")
        names = figure.locator("text").all_text_contents()
        assert names[names.index("GPT-4o (2024-05-13)") + 1] == "18.75"
        assert ("whole" in names, "part" in " ".join(names)) == (True, False)
    alone = report(tmp_path / "runs" / "part").read_text(encoding="utf-8")
    assert "beside published figures" not in alone
