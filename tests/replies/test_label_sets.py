"""One label of a set, and checklists of several, as chat models write them."""

import json
import random

import pytest

from medtasks.replies.labels import read_labels, read_one_label

RELATIONS = ["DDI-mechanism", "DDI-effect", "DDI-advise", "DDI-int", "DDI-false"]
ONE_LABEL = [
    "This is not {other}. The correct label is {label}.",
    "It is {label}, not {other}.",
    "Not {other}, but {label}.",
    "Rather than {other}, this is {label}.",
    "{label}\n\nIt is not {other}, because the sentence gives more detail.",
    "**{label}**\n\nExplanation: {other} would need another kind of statement.",
    "{label}: the sentence says so. {other} would be too vague.",
    "One might think of {other}, but the best label is **{label}**.",
    "{other} does not apply here. {label} fits best.",
    "Although {other} is tempting, I would classify this as {label}.",
    "The sentence could suggest {other}. However, it is best described as `{label}`.",
    "Label: {label}\nReason: unlike {other}, it matches the sentence.",
    "Classification: {label}\n\n{other} is for other cases.",
    "{other}? No. The label should be {label}.",
    "{other}\n\nWait, that is wrong. The answer is {label}.",
    "{other} requires other wording. Therefore, the sentence falls under {label}.",
    "The label that best describes the pair is {label}, since {other} needs more.",
    "The most appropriate label for this sentence is:\n\n{label}\n\n{other} is less specific.",
    "The relation is {label}. {other} is used when the sentence says something else.",
    '{{"reasoning": "It may look like {other}.", "label": "{label}"}}',
    "- {other}: no\n- {label}: yes",
    "| Label | Applies |\n|---|---|\n| {other} | No |\n| {label} | Yes |",
    "The sentence describes a {label} interaction between drug A and drug B.",
    "At first {other} seems right.\n\n$\\boxed{{\\text{{{label}}}}}$",
    "Relation: {label}\n{other} is too vague.",
    "{label}\n\nNote: for another pair, the label is {other}.",
    "{label}\n\nSentence: @DRUG$ and @DRUG$ interact.\nAnswer: {other}",
    "<think>{other}</think>{label}",
]
NO_LABEL = [
    "{label} or {other}",
    "{label}, {other}",
    "{label}\n{other}",
    "The answer is {label} and {other}.",
    "{label} / {other}",
    "It is not {label}.",
    "Is it {label}?",
    "\\boxed{{{label}}} and \\boxed{{{other}}}",
]


def relation(reply):
    return read_one_label(reply, RELATIONS, "DDI-")


@pytest.mark.parametrize("form", ONE_LABEL + NO_LABEL)
def test_the_label_that_is_chosen_counts_wherever_it_stands(form):
    for label in RELATIONS:
        for other in set(RELATIONS) - {label}:
            reply = form.format(label=label, other=other)
            assert relation(reply) == (label if form in ONE_LABEL else None), reply


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("'ddi-EFFECT'", "DDI-effect"),
        ("DDI_effect", "DDI-effect"),
        ("Not DDI int, but DDI‑effect.", "DDI-effect"),
        ("False.", "DDI-false"),
        ("**Effect**\n\nIt says more than DDI-int would.", "DDI-effect"),
        ('{"label": "advise", "why": "a warning"}', "DDI-advise"),
        ("Mechanism: none is given.\nAnswer: int", "DDI-int"),
        ("effect or mechanism", None),
        ("A DDI interaction has an effect.", None),
        ("\n".join(f"{label}: what it means" for label in RELATIONS), None),
        ("", None),
    ],
)
def test_spellings_of_a_label(reply, label):
    assert relation(reply) == label


LABELS = {
    "resisting cell death": ("CD",),
    "inducing angiogenesis": ("A",),
    "invasion and metastasis": ("IM",),
    "cellular energetics": ("CE",),
}
# The line of a label that applies, and of one that does not.
CHECKLISTS = [
    ("{name}: Yes", "{name}: No"),
    ("{n}. **{name} ({code})**: Yes, it is shown.", "{n}. **{name} ({code})**: No, it is not."),
    ("{n}. {name} - YES", "{n}. {name} - NO"),
    ("- [x] {name}", "- [ ] {name}"),
    ("✅ {name}", "❌ {name}"),
    ("☑ {name}", "☐ {name}"),
    ("{name} ✓", "{name} ✗"),
    ("{name} ✓", "{name}"),
    ("- {name}", "- ~~{name}~~"),
    ("{name} (present)", "{name} (absent)"),
    ("{name}: 1", "{name}: 0"),
    ("Yes - {name}", "No - {name}"),
    ("{name}, yes", "{name}, no"),
    ("{name}: +", "{name}: -"),
    ("Does it show {name}? Yes", "Does it show {name}? No"),
    ("{name}: Although not stated, it is implied.", "{name}: No direct evidence, but a hint."),
    ("{n}. Yes", "{n}. No"),
    ("- {name}: the cells did not die.", "- {name}: not mentioned"),
    ("- {name}: no drug could stop it.", "- {name}: No evidence in the abstract."),
    ("- {name}: shown in mice", "- {name}: The abstract does not discuss this."),
    ("- {name}: supported", "- {name}: N/A"),
    ("- {name} → applies", "- {name} → does not apply"),
    ("- {name} is supported.", "- {name} is not directly addressed."),
    ("{n}. {name}: Growth is studied. Yes.", "{n}. {name}: Only growth is studied. No."),
    ("{n}. **{name}**\n   - Yes, in vitro.", "{n}. **{name}**\n   - Not supported."),
    ("### {name}\nThe assay shows it.\n", "### {name}\nThere is no mention of it.\n"),
    ("{name}\n- Evidence: an assay\n- Verdict: yes", "{name}\n- Evidence: none\n- Verdict: no"),
    ("| {n} | {name} | Yes | an assay |", "| {n} | {name} | No | - |"),
    ("The abstract gives evidence of {name}.", "There is no evidence of {name}."),
]


def checklist(yes, no, chosen, labels=LABELS):
    lines = [
        (yes if name in chosen else no).format(n=n, name=name.capitalize(), code=code)
        for n, (name, (code, *_)) in enumerate(labels.items(), 1)
    ]
    header = "| # | Hallmark | Applies | Why |\n|--|--|--|--|\n" if yes[0] == "|" else ""
    return header + "\n".join(lines)


def other_layouts(chosen, labels=LABELS):
    rest = [name for name in labels if name not in chosen]
    bullets, others = ("".join(f"- {name}\n" for name in names) for names in (chosen, rest))
    return [
        json.dumps({name: name in chosen for name in labels}),
        json.dumps({name.replace(" ", "_"): {"present": name in chosen} for name in labels}),
        json.dumps([{"hallmark": name, "applies": name in chosen} for name in labels]),
        json.dumps({"present": chosen, "absent": rest}),
        f"Supported:\n{bullets}\nNot supported:\n{others}",
        f"**Hallmarks with no evidence**\n{others}\n**Hallmarks that apply**\n{bullets}",
        f"Present: {', '.join(chosen)}\nNot present: {', '.join(rest)}",
        f"The abstract supports {' and '.join(chosen)}, but not {' or '.join(rest)}.",
        f"It shows {', '.join(chosen)}. {', '.join(rest)} are not discussed.",
        f"{bullets}\nThere is no evidence for the other hallmarks.",
        f"{bullets}\nThe abstract does not mention {' or '.join(rest)}.",
        "\n".join(f"- {name}: it differs from {rest[0]}" for name in chosen),
        "; ".join(f"{name}: {'yes' if name in chosen else 'no'}" for name in labels),
        checklist("{n}. {name}: perhaps", "{n}. {name}: perhaps", chosen, labels)
        + f"\n\nFinal answer:\n{bullets}",
        checklist("{n}. {name}: perhaps", "{n}. {name}: perhaps", chosen, labels).replace(
            f"{rest[0].capitalize()}: perhaps", f"{rest[0].capitalize()}: no"
        )
        + f"\n\nTherefore, the hallmarks that apply are:\n{bullets}",
    ]


def subsets():
    generator = random.Random(0)
    return [generator.sample(list(LABELS), generator.randint(1, 3)) for _ in range(20)]


@pytest.mark.parametrize(("yes", "no"), CHECKLISTS)
def test_a_checklist_gives_what_it_ticks(yes, no):
    for chosen in subsets():
        assert read_labels(reply := checklist(yes, no, chosen), LABELS) == set(chosen), reply


@pytest.mark.parametrize("layout", range(len(other_layouts(["cellular energetics"]))))
def test_what_is_named_only_to_be_denied_does_not_count(layout):
    for chosen in subsets():
        assert read_labels(reply := other_layouts(chosen)[layout], LABELS) == set(chosen), reply
