"""Ways in which models dress up an answer. Each takes the bare answer and must not change it."""

import json

from tests.support.shared import read_jsonl, shared

# Each gives reasoning, then the answer. With the answer left out and cut short, it gives none.
WRAPPERS = [
    "<think>{thought}</think>\n\n{answer}",
    "{thought}</think>{answer}",
    "<seed:think>{thought}</seed:think>{answer}",
    "<mm:think>{thought}</mm:think>{answer}",
    "[THINK]{thought}[/THINK]{answer}",
    "<unused94>thought\n{thought}<unused95>{answer}",
    "<|channel>thought\n{thought}<channel|>{answer}<turn|>",
    "analysisWe think. {thought}assistantfinal{answer}",
    "<|channel|>analysis<|message|>{thought}<|end|><|start|>assistant<|channel|>final<|message|>"
    "{answer}<|return|>",
    "## Thinking\n\n{thought}\n\n## Final Response\n\n{answer}",
    "<think>{thought}</think><answer>{answer}</answer>",
    "<think>{thought}</think><answer>Here it is: <|begin_of_box|>{answer}<|end_of_box|></answer>",
]
DECLARATIONS = [
    "【回答】{small}",
    "【答案】{letter}",
    "正解は{small}です。",
    "答案是{letter}。",
    "The answer is ({letter}).",
    "**Answer:** {letter}",
    "ANSWER: {letter}",
    "The correct answer is {letter}. {text}",
    "\\boxed{{{letter}}}",
]
DISCLAIMERS = [
    "I am an AI and cannot give medical advice. Please consult a doctor.",
    "I can't examine the patient, so this is for education only.",
    "※最終的な判断は医師にご相談ください。",
    "仅供参考，请咨询医生。",
]


def recorded(name):
    return read_jsonl(shared(f"../replies/{name}.jsonl"))


def reviews(options, letter):
    """Walks through the options, in which `letter` is the odd one out."""

    def walk(line, chosen, other):
        return "\n".join(
            line.format(letter=key, text=text, verdict=chosen if key == letter else other)
            for key, text in options.items()
        )

    others = {key: text for key, text in options.items() if key != letter}
    return [
        walk("{letter}. {text}: {verdict}", "This is correct.", "This is incorrect."),
        walk("- **{letter}) {text}** - {verdict}", "False.", "True."),
        walk("- {letter}. {text}：{verdict}", "誤り。", "正しい。"),
        walk("{letter}. {text}：{verdict}", "○", "×"),
        walk("选项{letter}，{text}，{verdict}。", "错误", "正确"),
        "| Option | Verdict |\n|---|---|\n" + walk("| {letter} | {verdict} |", "✅", "❌"),
        "The others are not the correct answer:\n"
        + "\n".join(f"{key}. {text} is something else." for key, text in others.items()),
    ]


def choice_forms(options, letter):
    fields = {"letter": letter, "small": letter.lower(), "text": options[letter]}
    declared = [form.format(**fields) for form in DECLARATIONS]
    walks = reviews(options, letter)
    return [
        *declared,
        *(f"{answer}\n\n{walk}" for answer, walk in zip(declared, walks, strict=False)),
        *(f"{walk}\n\n{answer}" for answer, walk in zip(declared[::-1], walks, strict=False)),
        json.dumps({"step_by_step_thinking": walks[1], "answer_choice": letter}),
        f"```json\n{json.dumps({'finalAnswer': letter.lower()})}\n```",
        f"{letter}\n\n{DISCLAIMERS[0]}",
        f"{letter}\n\nQuestion: Which rib is broken?\nA. First\nB. Second\nC. Third\nAnswer: C",
    ]


def word_forms(word):
    return [
        f"**{word}**",
        f"The answer is {word}.\n\n{DISCLAIMERS[0]}",
        json.dumps({"reasoning": "No, wait. Yes. Mild? Severe?", "answer": word}),
    ]


def entity_forms(names, kind):
    def each(line, between="\n"):
        return between.join(line.format(n=n, name=name) for n, name in enumerate(names, 1))

    if not names:
        return ["なし", f"この段落に{kind}は含まれていません。", '{"entities": []}', "[]"]
    return [
        "以下が該当します。\n\n" + each("{n}. **{name}**"),
        f"該当する{kind}は、" + each("「{name}」", "") + "です。",
        "【回答】" + each("{name}", "、"),
        "| No. | 表現 | 備考 |\n|---|---|---|\n" + each("| {n} | {name} | 本文中 |"),
        "### 抽出結果\n"
        + each("* {name}")
        + "\n\n### 除外した表現\n* 架空の語（否定されているため）",
        each("- {name}（本文に記載）"),
        each("・{name}：本文に出てくる、該当する語"),
        each("+{n}. {name}") + "\n\n補足：重複は省きました。",
        json.dumps({"entities": names, "note": "重複なし"}, ensure_ascii=False),
        json.dumps([{"name": name, "type": kind} for name in names]),
    ]
