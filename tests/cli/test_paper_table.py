"""The one table of `compare --format latex` and `markdown`, and how any table fits the page."""

import random
import re

import pytest

from medtasks.analysis.latex import as_latex
from medtasks.summaries import Table
from tests.support.latex import misfits
from tests.support.saved_runs import saved_run
from tests.support.simulated import questions, simulated_run

SETS = ["medqa_jp", "jmmlu_medical", "medmcqa_jp", "usmleqa_jp"]
RIGHT = {"best": 54, "near": 53, "far": 30, "worst": 6}  # of 60, so `near` is one question behind
HOSTILE = r"[a_b] 50% & $x^2$ #1 {~} \input{nowhere} <b>|*i* --"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("paper")
    data = questions(root / "data", dict.fromkeys(SETS, 60))
    for name, count in RIGHT.items():
        for task in (f"jmedbench_{each}_gen{own}" for each in SETS for own in ("", "_instructed")):
            simulated_run(root / "runs", data, name, task, [n < count for n in range(60)])
    simulated_run(root, data, "pilot", "jmedbench_medqa_jp_gen", [True] * 12)
    return root / "runs"


@pytest.fixture
def printed(medtasks):
    def output(form, *arguments):
        status, text, errors = medtasks("compare", *arguments, "--format", form)
        assert status == 0, errors
        return text

    return output


def cells(markdown):
    rows = [line.split("|")[1:-1] for line in markdown.splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in row] for row in rows]


def test_four_models_and_eight_tasks_make_one_table(runs, printed, tmp_path):
    head, benchmark, *lines = cells(markdown := printed("markdown", runs))
    assert (head, benchmark[0], len(lines)) == (
        ["Task", "Metric", "Items", *RIGHT],
        "*JMedBench*",
        8,
    )
    line = next(line for line in lines if line[0] == "medqa_jp_gen")
    assert [cell.split()[0] for cell in line[1:]] == [
        *("acc", "60", "**90.0**", "**88.3**", "50.0", "10.0")
    ]
    assert re.fullmatch(r"50.0 <sub>3\d.\d\N{EN DASH}6\d.\d</sub>", line[5])
    latex = printed("latex", runs)
    assert (latex.count(r"\begin{table"), latex.count(r"\textbf{88.3}")) == (1, 8)
    for said in ("4 models on JMedBench", "custom data", "in percent", "paired test"):
        assert (said in markdown, said in latex) == (True, True)
    assert misfits(tmp_path, [latex]) == []


def test_a_run_on_other_items_has_footnotes_and_is_never_bold(runs, printed):
    markdown = printed("markdown", runs.parent / "pilot", runs / "far", runs / "worst")
    head, *lines = cells(markdown)
    line = dict(zip(head, next(e for e in lines if e[2] == "12 to 60"), strict=True))
    (pilot,) = (name for name in head if name.startswith("pilot"))
    letters = re.fullmatch(r"pilot<sup>(.*?)</sup>", pilot)[1].split(",")
    footnotes = dict(re.findall(r"<sup>(\w)</sup> ([^<.]+)\.", markdown.rpartition("|")[2]))
    assert {footnotes[each] for each in letters} == {
        *("partial", "not tested against the other models")
    }
    assert (line["far"][:8], line[pilot][:5]) == ("**50.0**", "100.0")


def test_many_models_stand_down_under_the_benchmarks_names(runs, two_runs, printed, tmp_path):
    short = printed("latex", *(f"model-{n}={runs / [*RIGHT][n % 4]}" for n in range(12)))
    assert short.count(r"\begin{table") == 1
    names = [HOSTILE, "W" * 70, *(f"org/a-long-name-of-a-model-{n}" for n in range(4))]
    labelled = [f"{name}={two_runs.first}" for name in names] + [two_runs.second]
    head, *lines = cells(printed("markdown", *labelled[1:]))
    assert re.sub("<sup>.*</sup>", "", head[1]) == "Asclepius<br>overall<br>acc<br>8"
    assert {line[0] for line in lines} == {*names[1:], "org/second"}
    more = [printed("latex", *labelled[:count], "--tables") for count in (2, 7)]
    assert misfits(tmp_path, [short, *more]) == []


def test_any_table_fits_the_page_and_keeps_every_number(two_runs, medtasks, tmp_path):
    draw = random.Random(0)

    def text():
        sizes = [draw.choice([3, 8, 40]) for _ in range(draw.randint(1, 4))]
        return " ".join("".join(draw.choices("MWmabcil01_-%&#<@[", k=size)) for size in sizes)

    tables = []
    for rows, columns in ((70, 3), (5, 25), (20, 9), (3, 2), (12, 6)):
        kinds = {
            text(): text if n % 4 == 0 else lambda: 100 + draw.random() for n in range(columns)
        }
        lines = [{name: make() for name, make in kinds.items()} for _ in range(rows)]
        tables.append(Table(text(), lines, [text()]))
    latex = as_latex(tables)
    numbers = [c for t in tables for row in t.rows for c in row.values() if isinstance(c, float)]
    assert all(f"{number:.2f}" in latex for number in numbers)
    assert len(re.findall(r"\b10[01]\.\d\d\b", latex)) == len(numbers)
    assert (
        misfits(tmp_path, [latex, medtasks("summary", two_runs.first, "--format", "latex")[1]])
        == []
    )


def test_a_caption_says_once_that_it_is_of_the_sample(medtasks, tmp_path):
    runs = [saved_run(tmp_path / n, "asclepius_mc", n, name=f"org/{n}") for n in "ab"]
    table = medtasks("compare", *runs, "--format", "latex")[1]
    assert (table.count("sample"), table.count("sample, not the benchmark")) == (1, 1)
