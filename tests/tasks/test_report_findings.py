"""The findings metrics through the harness, in the tables and on the page. Counted by hand."""

import json
import math

import pytest

from tests.support.browser import opened, search
from tests.support.harness import run

METRICS = ("findings_f1", "findings_precision", "findings_recall")
# The sample's four impressions affirm nothing; pneumonia, and so an opacity; a large heart; and
# an effusion. This response has 2 findings, and so 8 in all, of which 1 is right.
RESPONSE = "**Findings:**\n- **Heart:** Enlarged\n- **Effusion:** None\n\nLarge pneumothorax."


def test_pooled_scores_with_their_baseline_and_marks(server, medtasks, browser, tmp_path):
    server.answer = lambda request: RESPONSE
    task, output = "clinicbench_iu_xray", tmp_path / "out"
    row = run(task, output=output, **server.chat())["results"][task]
    assert [row[f"{name},none"] for name in METRICS] == pytest.approx([2 / 12, 1 / 8, 1 / 4])
    assert row["findings_f1_stderr,none"] > 0

    (table,) = json.loads(medtasks("summary", output, "--json")[1])["tables"]
    (ours,) = [each for each in table["rows"] if each["metric"] == "findings_f1"]
    assert (ours["score"], ours["constant"]) == pytest.approx((2 / 12, 8 / 20))

    assert medtasks("report", output, "-o", tmp_path / "report.html")[0] == 0
    with opened(browser, tmp_path / "report.html") as page:
        for query, marks in {
            "wider than half": {"Found": "cardiomegaly", "Invented": "pneumothorax"},
            "Fluid blunts": {"Missed": "pleural effusion"},
        }.items():
            search(page, query)
            for title, name in marks.items():
                assert page.locator(f".answer dt:text('{title}') + dd").inner_text() == name


def test_a_normal_report_for_every_chest_earns_nothing(server, medtasks, tmp_path):
    server.answer = lambda request: "The lungs are clear. No effusion or pneumothorax."
    tasks = ["asclepius_report_blind", "clinicbench_mimic_cxr"]
    rows = run(tasks, output=tmp_path / "out", **server.chat())["results"]
    for task in tasks:
        f1, precision, recall = (rows[task][f"{name},none"] for name in METRICS)
        assert (f1, recall) == (0, 0)
        assert math.isnan(precision)
    assert medtasks("summary", tmp_path / "out")[0] == 0
    assert medtasks("report", tmp_path / "out", "-o", tmp_path / "report.html")[0] == 0
