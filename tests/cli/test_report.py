"""The report, in headless Chromium."""

import re
import shutil
from html import unescape
from urllib.parse import unquote

import pytest

from medtasks.entities import Entities
from medtasks.report.axes import Axis
from medtasks.report.marking import marked_entities
from medtasks.report.series import short_names
from tests.cli.conftest import HOSTILE
from tests.support.browser import choose, opened, search, shown_ids
from tests.support.latex import misfits
from tests.support.saved_runs import KEY, edited_copy, results_path, saved_run
from tests.support.shared import read_jsonl, shared


@pytest.fixture
def report(medtasks, tmp_path):
    def write(*arguments):
        status, _, errors = medtasks("report", *arguments, "-o", tmp_path / "report.html")
        assert status == 0, errors
        return tmp_path / "report.html", errors

    return write


@pytest.fixture
def of_both(report, two_runs):
    return report(two_runs.first, two_runs.second, "--data-dir", two_runs.data)[0]


def lines(page, task):
    """What each dot of the task's plot says under the pointer."""
    return page.locator(f"#score-{task} svg").first.locator("title").all_text_contents()


def logged_items(folder):
    return [sample["doc"] for sample in read_jsonl(next(folder.rglob("samples_*")))]


def asclepius_ids(page):
    return [each for each in shown_ids(page) if "_" not in each and len(each) < 4]


def test_filters_and_search(browser, of_both):
    with opened(browser, of_both) as page:
        assert page.inner_text("#count") == "22 of 22 items"
        choose(page, benchmark="Asclepius")
        page.check("[value=refused]")
        assert asclepius_ids(page) == ["2"]
        page.check("[value=invalid]")  # either, not both
        assert sorted(asclepius_ids(page)) == ["2", "5", "6"]
        page.click("#clear")

        choose(page, right="org/first", wrong="org/second")
        assert sorted(asclepius_ids(page)) == ["1", "2", "5", "7"]
        choose(page, right="org/second", wrong="org/first")
        assert asclepius_ids(page) == []
        page.click("#clear")

        choose(page, task="asclepius_open")
        page.check("[value=wrong]")
        assert (shown_ids(page), page.is_visible("#none")) == (["7"], False)
        choose(page, model="org/first")
        assert (page.inner_text("#count"), page.is_visible("#none")) == ("0 of 22 items", True)
        page.click("#clear")

        for query, expected in [("ｱｾﾄｱﾐﾉ", "nrner_test_1"), ("hyperlink", "7"), ("2710", "2710")]:
            search(page, query)
            assert shown_ids(page) == [expected]
        search(page, "7")
        assert shown_ids(page)[0] == "7" != shown_ids(page)[1]
        search(page, "")
        choose(page, task="jmedbench_ejmmt_en_ja", order="lowest")
        assert shown_ids(page) == ["ejmmt_test_1", "ejmmt_test_0"]


def test_the_address_holds_the_filters_and_the_item(browser, of_both):
    with opened(browser, of_both) as page:
        choose(page, task="asclepius_open")
        page.check("[value=wrong]")
        page.click("nav a >> nth=0")
        assert shown_ids(page) == ["7"]
        page.click(".item h3 a")
        address = "#" + page.url.partition("#")[2]
        for _ in range(3):
            page.go_back()
        assert (shown_ids(page), page.is_checked("[value=wrong]")) == (["7", "8"], False)
        page.locator("[name=q]").press_sequentially("colour")
        assert shown_ids(page) == ["8"]
        page.go_back()
        assert (shown_ids(page), page.input_value("[name=q]")) == (["7", "8"], "")
        page.go_back()
        assert (page.inner_text("#count"), page.input_value("[name=task]")) == (
            "22 of 22 items",
            "",
        )
        page.locator(".card").last.scroll_into_view_if_needed()
        page.check("[value=wrong]")
        assert 0 < page.locator(".card").first.bounding_box()["y"] < 250
    with opened(browser, of_both, address=address) as page:
        assert shown_ids(page) == ["7"]
        assert 0 < page.locator(".card").bounding_box()["y"] < 300
        page.click("#back")
        assert (page.is_checked("[value=wrong]"), page.is_visible("#back")) == (True, False)


def test_what_an_item_shows(browser, of_both):
    with opened(browser, of_both) as page:
        assert HOSTILE in page.locator(".text").all_text_contents()
        assert page.title() == "medtasks: org/first · org/second"
        assert page.locator("#cards script, img[src='x.png']").count() == 0

        search(page, "Which part of the body")
        card = page.locator(".card")
        assert "Which part of the body" in card.locator(".prompt").inner_text()
        assert card.locator(".answer").last.inner_text().split() == (
            ["org/second", "wrong", "Response", "a", "Read", "as", "A"]
        )
        small = card.locator("img").evaluate("image => image.decode().then(() => image.width)")
        card.locator("img").click()
        assert page.locator("#enlarged img").bounding_box()["width"] > 2 * small > 100
        page.keyboard.press("Escape")

        search(page, "頭痛と嘔気")
        answer = page.locator(".answer").last
        assert answer.locator("mark").evaluate_all(
            "all => all.map(m => [m.textContent, m.className])"
        ) == [["夜間", "extra"], ["頭痛", "hit"], ["嘔気", "miss"]]
        assert answer.locator("dt:text('Read as') + dd").inner_text() == "夜間; 発熱; 頭痛"
        assert page.locator(".tag.extra").all_inner_texts() == ["夜間", "発熱"]
    assert KEY not in of_both.read_text(encoding="utf-8")


def test_rotated_responses_are_labelled_and_long_ones_expand(browser, report, tmp_path):
    reply = "Answer: A\n" + "And more.\n" * 30
    path, _ = report(saved_run(tmp_path / "run", "mediconfusion_mc_rotated", reply))
    with opened(browser, path, address="#items?item=mediconfusion_mc_rotated/1_1") as page:
        parts = page.locator(".item").first.locator(".parts li")
        said = [part.split("\n") for part in parts.all_inner_texts()]
        assert [lines[0] for lines in said] == [
            "Published order, gold answer at A right",
            "Rotation 1, gold answer at B wrong",
        ]
        assert said[0][-1].endswith("Read as: Broken across its shaft")
        text = parts.first.locator(".text")
        short = text.bounding_box()["height"]
        parts.first.get_by_text("Show all").click()
        assert text.bounding_box()["height"] > 2 * short


@pytest.mark.parametrize("width", [1280, 390])
def test_pairs_stay_together_and_nothing_overflows(browser, of_both, width):
    with opened(browser, of_both, width) as page:
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        search(page, "1_2")
        first, second = (item.bounding_box() for item in page.locator(".item").all())
        assert (first["y"] == second["y"]) == (width == 1280)


def test_scores_stand_beside_their_references(browser, of_both):
    with opened(browser, of_both) as page:
        assert lines(page, "asclepius_yesno") == [
            "org/first: 50.00 (1.26 to 98.74)",
            "org/second: 50.00 (1.26 to 98.74)",
            "org/first, blind: 50.00 (1.26 to 98.74)",
            "org/second, blind: 50.00 (1.26 to 98.74)",
            "Chance: 50.00",
            "Majority answer: 50.00",
        ]
        assert "GPT-4o" not in str(page.locator("svg").all_text_contents())  # on custom data
        assert page.locator("figure h3").all_inner_texts() == [
            "asclepius: accuracy by specialty (custom data)",
            "Set accuracy against confusion (custom data)",
        ]
        assert "asclepius by capacity" in page.text_content("#asclepius")
        assert "-50.00" in page.locator("#differences tr").nth(1).inner_text()


def test_plots_give_their_numbers_of_items(browser, of_both):
    with opened(browser, of_both) as page:
        assert "Over 8 items." in page.inner_text("#score-asclepius figcaption")
        assert all("item" in each for each in page.locator("figcaption").all_text_contents())
        assert "Hematology (3)" in page.locator("#asclepius .plots text").all_text_contents()


def test_links_move_the_keyboards_focus(browser, of_both):
    with opened(browser, of_both) as page:

        def follow(link):
            page.focus(link)
            page.keyboard.press("Enter")
            return page.evaluate("document.activeElement.id")

        assert follow("nav a[href='#mediconfusion']") == "mediconfusion"
        assert follow(".ranking a[title=jmedbench_nrner]") == "score-jmedbench_nrner"
        assert follow("nav a[href='#items']") == "items"
        page.keyboard.press("Tab")
        page.keyboard.type("colour")
        assert shown_ids(page) == ["8"]
        assert [follow(".item h3 a"), follow("#back")] == ["back", "items"]


def test_every_download_fits_the_page_and_names_its_model(of_both, tmp_path):
    found = re.findall(
        r'download="[^"]*\.(\w+)" href="data:[^,]*,([^"]*)"', of_both.read_text("utf-8")
    )
    files = [(kind, unquote(unescape(text))) for kind, text in found]
    assert {kind for kind, _ in files} == {"csv", "tex", "svg"}
    assert [text for _, text in files if not re.search("first|second", text)] == []
    # Japanese needs another engine.
    tables = [text for kind, text in files if kind == "tex" and max(text) < "\u3000"]
    assert (len(tables) > 30, misfits(tmp_path, tables)) == (True, [])


def test_judge_and_rule_are_set_against_each_other(
    browser, report, medtasks, judge, no_exam, tmp_path
):
    said = {"Which part": "b", "Which cells": "A", "How many": "3", "Which colour": "Like a tomato"}
    run = saved_run(
        tmp_path / "run",
        "asclepius_mc,asclepius_open",
        lambda request: next(said[phrase] for phrase in said if phrase in request.text),
    )
    judge.grade = lambda request: str(int("How many" in request.text or "tomato" in request.text))
    assert medtasks("score", run, "--judge", "-o", tmp_path / "judged")[0] == 0
    with opened(browser, report(tmp_path / "judged")[0]) as page:

        def grades():
            return {
                item.locator("h3 a").inner_text(): item.locator("dd .tag").all_inner_texts()
                for item in page.locator(".item").all()
            }

        assert [grades()[id] for id in "27"] == [["wrong", "wrong"], ["right", "right"]]
        page.check("[value=disagree]")
        assert grades() == {"1": ["right", "wrong"], "8": ["undecided", "right"]}


def test_long_names_lose_the_start_that_they_share():
    names = [f"tuned-lr2e-5-checkpoint-{step}" for step in (500, 5000)]
    assert short_names([*names, "a-long-name-that-shares-nothing", "org/a", "org/b"]) == [
        *(
            "…checkpoint-500",
            "…checkpoint-5000",
            "a-long-name-that-shares-nothing",
            "org/a",
            "org/b",
        )
    ]
    alike = [f"{trial}{name}" for trial in "ab" for name in names]
    assert short_names(alike) == alike


def test_asclepius_baselines_are_the_known_ones(browser, report, tmp_path):
    tasks = "asclepius_severity_blind"
    path, _ = report(saved_run(tmp_path / "run", tasks, "mild", data=shared()))
    with opened(browser, path) as page:
        assert lines(page, tasks)[1:] == ["Chance: 50.00", "Majority answer: 51.50"]
        assert len(shown_ids(page)) == 20
        page.click("#more")
        assert len(set(shown_ids(page))) == 40

        specialty = logged_items(tmp_path / "run")[-1]["specialty"]
        rows = [row for row in logged_items(tmp_path / "run") if row["specialty"] == specialty]
        search(page, specialty)
        assert page.inner_text("#count").startswith(f"{len(rows)} of ")
        search(page, "")
        choose(page, **{"by.specialty": specialty})
        assert shown_ids(page) == [row["id"] for row in rows][:20] != []


def test_no_items_leaves_out_all_benchmark_content(browser, report, two_runs):
    path, _ = report(two_runs.first, two_runs.second, "--no-items", "--data-dir", two_runs.data)
    text = path.read_text(encoding="utf-8")
    for content in ("sketch", "頭痛", "tablet", "lungs", "<script", "base64", str(two_runs.data)):
        assert content not in text
    with opened(browser, path) as page:
        assert lines(page, "jmedbench_nrner")[1].startswith("org/second: 33.33")


def test_names_stay_text_and_other_images_are_not_shown(browser, report, two_runs, tmp_path):
    name = '"><img src=x.png> {{ 6 * 7 }}'
    run = edited_copy(two_runs.first, tmp_path / "run", lambda d: d.update(model_name=name))
    data = shutil.copytree(two_runs.data, tmp_path / "data")
    images = data / "asclepius" / "images"
    shutil.copy(next(images.glob("smear_four.*")), next(images.glob("smear_three.*")))
    path, errors = report(run, two_runs.second, "--data-dir", data)
    assert "1 of " in errors
    with opened(browser, path) as page:
        assert page.inner_text("h1") == f"{name} · org/second"
        search(page, "How many cells")
        assert page.inner_text(".images") == "(image not included)"


def test_a_run_without_samples_has_its_scores(browser, report, two_runs, tmp_path):
    path, errors = report(shutil.copy(results_path(two_runs.first), tmp_path))
    assert "--log_samples" in errors
    with opened(browser, path) as page:
        assert lines(page, "asclepius_yesno")[0] == "org/first: 50.00 (1.26 to 98.74)"
        assert page.inner_text("#count") == "0 of 0 items"


def test_a_report_never_overwrites_a_results_file(medtasks, two_runs):
    status, _, errors = medtasks("report", two_runs.first, "-o", results_path(two_runs.second))
    assert (status, "end it in .html" in errors) == (2, True)


@pytest.mark.parametrize(
    ("text", "marks", "expected"),
    [
        ("😀 ＩＬ－２ and IL 2", [("il2", "hit")], ["ＩＬ－２", "IL 2"]),
        ("ｱｽﾋﾟﾘﾝ服用", [("アスピリン", "miss")], ["ｱｽﾋﾟﾘﾝ"]),
        ("breast cancer", [("cancer", "extra"), ("breastcancer", "miss")], ["breast cancer"]),
        ("ALL in a small child", [("all", "hit"), ("+", "extra")], ["ALL"]),
    ],
)
def test_entities_are_found_as_the_text_spells_them(text, marks, expected):
    spans = marked_entities(Entities(text, marks)).spans
    assert [text[start:end] for start, end, _ in spans] == expected


def test_an_axis_holds_its_values():
    assert Axis.spanning([None, 0]) == Axis(0, 1)
    assert Axis.spanning([0.31, 1.0]) == Axis(0, 1)
    assert Axis.spanning([41.5]) == Axis(0, 60)
    assert Axis.spanning([-0.05, 0.9]) == Axis(-1, 1)
