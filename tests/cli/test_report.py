"""The report, in headless Chromium."""

import shutil

import pytest

from medtasks.report.axes import Axis
from medtasks.report.marking import marked_entities
from medtasks.reviews import Entities
from tests.cli.conftest import HOSTILE
from tests.support.browser import chromium, opened
from tests.support.saved_runs import KEY, edited_copy, results_path, saved_run
from tests.support.shared import shared


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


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


def shown_ids(page):
    return [text.split()[0] for text in page.locator(".item h3").all_inner_texts()]


def lines(page, task):
    rows = page.locator(f"#score-{task} .line:has(.track)").all_text_contents()
    return [" ".join(row.split()) for row in rows]


def test_filters_and_search(browser, of_both):
    with opened(browser, of_both) as page:
        assert page.inner_text("#count") == "22 of 22 items"
        assert page.locator(".card").first.locator("img").count() == 1
        for name, expected in [
            ("refused", ["2"]),
            ("invalid", ["2", "5", "6"]),
            ("disagree", ["1", "2", "5", "7", "1_1", "1_2"]),
        ]:
            page.check(f"[value={name}]")
            assert [each for each in shown_ids(page) if "test" not in each] == expected
            page.uncheck(f"[value={name}]")
        page.select_option("#task", "asclepius_open")
        page.check("[value=wrong]")
        assert shown_ids(page) == ["7"]
        page.select_option("#run", "org/first")
        assert (shown_ids(page), page.inner_text("#count")) == ([], "0 of 22 items")

        page.reload()
        for query, expected in [("ｱｾﾄｱﾐﾉ", "nrner_test_1"), ("hyperlink", "7"), ("2710", "2710")]:
            page.fill("#search", query)
            assert shown_ids(page) == [expected]
        page.fill("#search", "")
        page.select_option("#task", "jmedbench_ejmmt_en_ja")
        page.select_option("#order", "lowest")
        assert shown_ids(page) == ["ejmmt_test_1", "ejmmt_test_0"]


def test_what_an_item_shows(browser, of_both):
    with opened(browser, of_both) as page:
        assert HOSTILE in page.locator("dd").all_text_contents()
        assert page.title() == "medtasks: org/first, org/second"
        assert page.locator("#cards script, img[src='x.png']").count() == 0

        page.fill("#search", "Which part of the body")
        card = page.locator(".card")
        assert "Which part of the body" in card.locator(".prompt").inner_text()
        assert card.locator(".answer").last.inner_text().split() == (
            ["org/secondwrong", "reply", "a", "read", "as", "A"]
        )
        assert card.locator("img").evaluate("image => image.decode().then(() => image.width)") > 50

        page.fill("#search", "頭痛と嘔気")
        marks = page.locator(".answer").last.locator("mark")
        assert marks.evaluate_all("all => all.map(m => [m.textContent, m.className])") == [
            ["夜間", "extra"],
            ["頭痛", "hit"],
            ["嘔気", "miss"],
        ]
        assert page.locator(".tag.extra").all_inner_texts() == ["夜間", "発熱"]
    assert KEY not in of_both.read_text(encoding="utf-8")


@pytest.mark.parametrize("width", [1280, 360])
def test_pairs_stand_side_by_side_and_nothing_overflows(browser, of_both, width):
    with opened(browser, of_both, width) as page:
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.fill("#search", "1_2")
        left, right = (item.bounding_box() for item in page.locator(".item").all())
        assert left["y"] == right["y"]
        assert left["x"] + left["width"] < right["x"]


def test_scores_stand_beside_their_references(browser, of_both):
    with opened(browser, of_both) as page:
        assert lines(page, "asclepius_yesno") == [
            "org/first 0.5000.000 to 1.000",
            "org/second 0.5000.000 to 1.000",
            "org/first, blind 0.5000.000 to 1.000",
            "org/second, blind 0.5000.000 to 1.000",
            "Chance 0.500",
            "Majority answer 0.500",
        ]
        assert "GPT-4o (2024-05-13) 0.188" in lines(page, "mediconfusion_mc")
        assert page.locator("figure h3").all_inner_texts() == [
            "asclepius: accuracy by specialty (custom data)",
            "Set accuracy against confusion (custom data)",
        ]
        assert (
            "asclepius by capacity" in page.locator(".tables:not(.controls)").first.text_content()
        )
        assert "-0.500" in page.locator("#differences tr").nth(1).inner_text()


def test_asclepius_baselines_are_the_known_ones(browser, report, tmp_path):
    tasks = "asclepius_severity_blind"
    path, _ = report(saved_run(tmp_path / "run", tasks, "mild", data=shared()))
    with opened(browser, path) as page:
        assert lines(page, tasks)[1:] == ["Chance 0.500", "Majority answer 0.515"]
        assert len(shown_ids(page)) == 20
        page.click("#more")
        assert len(set(shown_ids(page))) == 40


def test_no_items_leaves_out_all_benchmark_content(browser, report, two_runs):
    path, _ = report(two_runs.first, two_runs.second, "--no-items", "--data-dir", two_runs.data)
    text = path.read_text(encoding="utf-8")
    for content in ("sketch", "頭痛", "tablet", "lungs", "<script", "base64", str(two_runs.data)):
        assert content not in text
    with opened(browser, path) as page:
        assert lines(page, "jmedbench_nrner")[1].startswith("org/second 0.333")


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
        page.fill("#search", "How many cells")
        assert page.inner_text(".images") == "(image not included)"


def test_a_run_without_samples_has_its_scores(browser, report, two_runs, tmp_path):
    path, errors = report(shutil.copy(results_path(two_runs.first), tmp_path))
    assert "--log_samples" in errors
    with opened(browser, path) as page:
        assert lines(page, "asclepius_yesno")[0] == "org/first 0.500-0.480 to 1.480"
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
