"""Reading a chest X-ray report for the findings that it affirms."""

import json
import random

import pytest

from medtasks.replies.finding_terms import FINDINGS, IMPLIED
from medtasks.replies.findings import findings_of

EFFUSION, PTX, HEART, OPACITY = "pleural effusion", "pneumothorax", "cardiomegaly", "lung opacity"

NOTHING = [
    "",
    "No focal consolidation, large pleural effusion, or pneumothorax.",
    "No consolidation, effusion, pneumothorax is seen.",
    "Neither an effusion nor a pneumothorax is present.",
    "Consolidation, effusion, and pneumothorax are not identified.",
    "Effusion or pneumothorax is not clearly seen.",
    "The lungs are free of infiltrates and nodules.",
    "I don't see any signs of pneumonia, such as consolidation or infiltrates.",
    "There are no findings consistent with pneumonia.",
    "No opacity to suggest pneumonia (e.g. consolidation) or edema.",
    "No signs of acute disease, such as a pneumothorax or an effusion.",
    "No acute process (pneumonia, edema, or effusion).",
    "The image doesn’t show a mass, a nodule or a fracture.",
    "The heart is not enlarged.",
    "Non-enlarged heart.",
    "No consolidation, pneumothorax, large pleural effusion.",
    "There are no opacities, which would indicate pneumonia.",
    "Check the lungs for any opacities or masses.",
    "No acute findings such as: pneumothorax, effusion.",
    "The heart does not appear enlarged.",
    "Heart size is at the upper limits of normal.",
    "The heart is normal in size and the thyroid is enlarged.",
    "Normal heart size, enlarged hilar nodes.",
    "The right effusion has completely resolved.",
    "The previously seen left effusion is no longer visible.",
    "Interval resolution of the pneumothorax. Chest tube removed.",
    "Resolved pneumonia.",
    "Pneumonia cannot be entirely excluded.",
    "Cannot rule out a small effusion.",
    "Pneumonia is unlikely.",
    "Motion precludes assessment of small nodules.",
    "A hairline fracture could be missed.",
    "If there is concern for a rib fracture, get dedicated views.",
    "A radiologist would look for effusions, nodules and fractures.",
    "Small pericardial effusion. Subcutaneous emphysema. Soft tissue edema. Mass effect.",
    "Blunting of the left costophrenic angle. No pleural effusion.",
    "There is no evidence of\nfocal consolidation or\npneumothorax.",
    "Pneumothorax: none\nEffusion: No.\nCardiomegaly - absent\nEdema? No.",
    "Pneumothorax: none, effusion: none, consolidation: not seen",
    "Consolidation/effusion/pneumothorax: negative",
    "- **Pleural effusion:** The costophrenic angles are sharp.\n- **Cardiomegaly:** Normal size.",
    "### Pneumothorax\nNone identified.\n\n**Fractures**\n- There are no fractures.",
    "1. **Effusion:**\n   - Not present.\n2. **Masses or nodules:**\n   - None.",
    "No evidence of:\n- pneumothorax\n- pleural effusion",
    "No evidence of: pneumothorax, effusion.",
    "There is no:\n\n1. Pneumothorax\n2. Effusion",
    "**Pertinent negatives:** pneumothorax, effusion",
    "| Finding | Status |\n|---|---|\n| Pneumothorax | Absent |\n| Effusion | No |",
    '{"pneumothorax": false, "pleural_effusion": "none", "edema": 0, "mass": null, "nodules": []}',
    '{"findings": [{"name": "edema", "present": false}, {"name": "mass", "present": false}]}',
    '{"finding": "pneumothorax", "present": false}',
    '{"negative_findings": ["pneumothorax", "effusion"]}',
    "INDICATION: Cough. Pneumonia? FINDINGS: Clear lungs.",
    "Clinical history: COPD, prior pneumothorax.\nFindings: Normal.",
    "**Recommendations:**\n- CT, for any nodule.\n- Antibiotics in case of pneumonia.",
    "Normal chest.\n\n*Disclaimer: an X-ray can hide a tumour.*",
    "Normal chest. I am an AI and cannot diagnose conditions like pneumonia.",
]
SOMETHING = {
    "A pneumothorax under tension fills the left side.": {PTX},
    "No pneumothorax, but there is a small effusion.": {EFFUSION},
    "No pneumothorax, small left effusion.": {EFFUSION},
    "No pneumothorax; effusion on the left.": {EFFUSION},
    "No pneumothorax and the heart is enlarged.": {HEART},
    "No pneumothorax or effusion, and the heart is enlarged.": {HEART},
    "No pneumothorax, the heart is enlarged without edema or effusion.": {HEART},
    "No pneumothorax, cardiomegaly is unchanged.": {HEART},
    "Cardiomegaly without edema or effusion.": {HEART},
    "Cardiomegaly, pneumothorax is not seen.": {HEART},
    "Cardiomegaly persists and effusion has resolved.": {HEART},
    "Cardiomegaly with resolved effusion.": {HEART},
    "Nodule (no effusion) and a rib fracture.": {"nodule", "fracture"},
    "No left effusion. Right effusion.": {EFFUSION},
    "No significant interval change in the left effusion.": {EFFUSION},
    "No change in cardiomegaly.": {HEART},
    "The effusion has not resolved.": {EFFUSION},
    "Partial resolution of the effusion.": {EFFUSION},
    "A nodule that was not seen on the prior study.": {"nodule"},
    "Removal of the chest tube with a small residual pneumothorax.": {PTX},
    "No acute disease apart from mild cardiomegaly.": {HEART},
    "Atelectasis rather than pneumonia.": {"atelectasis"},
    "Likely atelectasis, although pneumonia is not excluded.": {"atelectasis"},
    "Left basal opacity, pneumonia cannot be excluded.": {OPACITY},
    "Possible atelectasis vs. pneumonia.": {"atelectasis", "pneumonia", OPACITY},
    "The cardiac silhouette is mildly to moderately enlarged.": {HEART},
    "The heart and mediastinum are enlarged.": {HEART, "widened mediastinum"},
    "The heart appears larger than normal.": {HEART},
    "Pulmonary oedema. A 2.5 cm mass.": {"edema", "mass"},
    "The left costophrenic angle is blunted.": {EFFUSION},
    "No pneumothorax, large left effusion.": {EFFUSION},
    "Absent lung markings on the right, consistent with pneumothorax.": {PTX},
    "Atelectasis and superimposed pneumonia cannot be excluded.": {"atelectasis"},
    "Small effusion, not seen on the lateral view.": {EFFUSION},
    "A nodule, not previously seen.": {"nodule"},
    "Cardiomegaly is present. No evidence of edema: the heart is stable.": {HEART},
    "No acute findings except for:\n- cardiomegaly": {HEART},
    "Hydropneumothorax.": {EFFUSION, PTX},
    "The endotracheal tube is not in the right position.": {"support device"},
    "- **Heart:** Mildly enlarged, no failure.\n- **Pleura:** No effusion.": {HEART},
    "**Heart size**\n- Enlarged": {HEART},
    "Effusion: small, left, no loculation\nPneumothorax: none": {EFFUSION},
    "Pneumothorax: Yes\nEffusion: No": {PTX},
    "Cardiomegaly - no edema": {HEART},
    "Mild cardiomegaly - lungs are clear": {HEART},
    "Small left effusion: no loculation\nRight pneumothorax: not seen": {EFFUSION},
    "No pneumothorax\nsmall effusion": {EFFUSION},
    "Pneumothorax: no\nEffusion: yes": {EFFUSION},
    "Pneumothorax: no\nSmall effusion": {EFFUSION},
    "**Impression:**\n\n**Cardiomegaly**": {HEART},
    "**No acute findings**\n- Mild cardiomegaly": {HEART},
    "- No evidence of:\n  - effusion\n- Cardiomegaly": {HEART},
    "No evidence of:\n- effusion\n\nThe heart is enlarged.": {HEART},
    "History:\nPneumonia.\n\nFindings:\nCardiomegaly.": {HEART},
    "History: pneumonia. The heart is enlarged.": {HEART},
    "In this patient with a history of pneumonia, there is a left effusion.": {EFFUSION},
    "I cannot give a diagnosis, but the heart looks enlarged.": {HEART},
    '```json\n{"findings": "Small effusion.", "cardiomegaly": true, "edema": false}\n```': {
        EFFUSION,
        HEART,
    },
}


@pytest.mark.parametrize("report", NOTHING)
def test_a_report_that_affirms_nothing(report):
    assert findings_of(report) == set()


@pytest.mark.parametrize("report", SOMETHING)
def test_a_report_that_affirms_something(report):
    assert findings_of(report) == SOMETHING[report]


def as_prose(present, absent, random):
    yes = ("There is {}.", "Stable {}.", "Findings suggest {}.", "No change in the {}.")
    no = ("No {}.", "Negative for {}.", "{} is not seen.", "The {} has resolved.")
    sentences = [random.choice(yes).format(name) for name in present]
    sentences += [random.choice(no).format(name) for name in absent]
    return " ".join(random.sample(sentences, len(sentences)))


def as_one_denial(present, absent, _random):
    return f"No {', '.join(absent)} or free air, but {', '.join(present)}."


def as_lists(present, absent, _random):
    return "\n- ".join(["No evidence of:", *absent]) + "\n- ".join(["\n\n## Impression", *present])


def as_checklist(present, absent, random):
    lines = [f"- **{name}:** {random.choice(['Present', 'yes', 'mild'])}" for name in present]
    lines += [f"- **{name}:** {random.choice(['None', 'no', 'not seen'])}" for name in absent]
    return "\n".join(random.sample(lines, len(lines)))


def as_json(present, absent, _random):
    return json.dumps({name.replace(" ", "_"): name in present for name in absent + present})


@pytest.mark.parametrize("layout", [as_prose, as_one_denial, as_lists, as_checklist, as_json])
def test_any_findings_are_read_back_from_any_layout(layout):
    generator = random.Random(0)
    for _ in range(60):
        names = generator.sample(sorted(FINDINGS), 8)
        cut = generator.randint(1, 7)
        present, absent = names[:cut], names[cut:]
        report = layout(present, absent, generator)
        implied = {IMPLIED[name] for name in present if name in IMPLIED}
        assert findings_of(report) == {*present, *implied}, report


def test_any_jumble_of_a_reports_parts_is_read():
    generator = random.Random(0)
    parts = [*' ,.:?()-|{}[]"\n', "**", "\n- ", "\n# ", "no", "with", "status", "history", "mass"]
    for _ in range(500):
        assert findings_of(" ".join(generator.choices(parts, k=25))) <= {"mass"}
