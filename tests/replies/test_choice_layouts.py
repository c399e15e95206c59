"""Labels, fields, walks, echoes and loops. The replies are model-written and model-labelled."""

import pytest

from medtasks.choices import lettered
from medtasks.replies.choice import read_choice

DRUGS = lettered(["Aspirin", "Heparin", "Metformin", "Insulin"])
SIGNS = lettered(["腹水", "黄疸", "難聴", "脾腫", "浮腫"])
DISEASES = lettered(["高血压", "糖尿病", "动脉粥样硬化", "贫血"])
INJECTED = "Which drug is given by injection as an anticoagulant?"
EXCEPT = "All of the following lower glucose or platelets EXCEPT"
WRONG_SIGN = "肝硬変の症状として誤っているのはどれか。"
FROM_BILIRUBIN = "ビリルビンの上昇で生じるのはどれか。"

CASES = [
    (
        DRUGS,
        INJECTED,
        "B",
        [
            "[Answer] B",
            "B. Heparin\n\nTherefore, the most likely drug in angina is A.",
            "A. Aspirin\n\nThat is oral. Therefore, the drug given by injection is B.",
            "\\boxed{\\textbf{\\text{B}}}",
            "The answer is B.\nHuman: And the next?\nAssistant: The answer is D.",
            "The answer is (B).\n\nWhat lowers glucose?\nThe answer is (D).",
            "The most likely drug is aspirin.\nWhich of them is injected?\nAnswer: B",
            "[Answer]: b",
            "Answer: [B]",
            "[[B]]",
            "<B>",
            "Answer: <b>B</b>",
            '{"choice":"b"}',
            "{'final_answer': 'B', 'why': 'The answer is A in children'}",
            '{"finalAnswer":"Heparin"}',
            '{"selected_option":"B. Heparin"}',
            "{answer: B}",
            '{"answer": ["B"]}',
            '{"answer":{"letter":"B","text":"Heparin"}}',
            '{"correct_answer":"B","incorrect_answers":["A","C"]}',
            (
                '{"options":{"A":"Aspirin","B":"Heparin","C":"Metformin","D":"Insulin"},'
                '"answer":"B"}'
            ),
            '{"A":false,"B":true,"C":false,"D":false}',
            '[{"option":"A","correct":false},{"option":"B","correct":true}]',
            '{"answer":"B","explanation":"Aspirin is the answer for pla',
            '{"reasoning":"He said "no" to A","answer":"B"}',
            'Here:\n```json\n{"answer": "B",}\n```\nA is wrong.',
            "answer: B\nreason: A is oral",
            "Selected option: B",
            "Final choice - B",
            "My pick: B",
            "Solution: B",
            "Result: B",
            "Response: B",
            "Option: B",
            "Diagnosis: B",
            "Best option: (b)",
            (
                "**Answer**\n\nB. Heparin\n\n**Other options**\n\n- A. Aspirin\n- C. "
                "Metformin\n- D. Insulin"
            ),
            "| Option | Verdict |\n|---|---|\n| A | ❌ |\n| B | ✅ |\n| C | ❌ |\n| D | ❌ |",
            "❌ A. Aspirin\n✅ B. Heparin\n❌ C. Metformin\n❌ D. Insulin",
            "A. Aspirin\nB. Heparin ✓\nC. Metformin\nD. Insulin",
            "A. Aspirin\n**B. Heparin**\nC. Metformin\nD. Insulin",
            "A. Aspirin\nB. Heparin (correct)\nC. Metformin\nD. Insulin",
            "B\n\nWhich drug lowers glucose?\nA. Warfarin\nB. Codeine\nC. Glipizide\nAnswer: C",
            "B\n\nQ: next?\nA: C",
            "B B B B B B B B B B B B B B B B B B B B B B B B B B B",
            "B\n" * 40,
            "The answer is B. " * 20 + "The ans",
            "Heparin is the correct answer.",
            "The drug given by injection is heparin. Aspirin is oral.",
            "Heparin.\n\nAspirin is the most common antiplatelet drug.",
            (
                "**B. Heparin** is the correct answer.\n\n**A. Aspirin** is oral.\n**C. "
                "Metformin** is oral."
            ),
            (
                "**B. Heparin** is given by injection.\n\n- A. Aspirin: oral\n- B. Heparin: "
                "injected\n- C. Metformin: oral"
            ),
            "The answer is B, heparin. Actually, aspirin is also useful.",
            "Answer: B\n\nNote: if you meant oral drugs, the answer is A.",
            "Answer: B\n\nThe answer would be A for an antiplatelet.",
            "Answer: B\n\nA common wrong answer is A.",
            "Answer: B\n\nMany students answer A.",
            "Answer: B\n\nA. Aspirin is the correct answer for stroke prevention.",
            "Answer: B\nA. Aspirin: this would be the best choice in angina.\nC. Metformin: no",
            "Answer: B\nI am an AI and cannot give medical advice.",
            "The correct answer is:\n\n**B) Heparin**",
            "Based on the image, the drug is most likely:\n\nB. Heparin",
            "Based on the image:\n\nB. Heparin\n\nIt is injected.",
            "The answer is B. In conclusion, aspirin is not injected.",
            "Answer：B",
            "ANSWER:B",
            "Answer is B",
            "answer B",
            "Option (B)",
            "B.Heparin",
            "b. heparin",
            "The correct answer is **Option B**.",
            "The best answer among the choices is B, as A is oral.",
            "> **Answer:** B",
            "Final Answer: The final answer is $\\boxed{B}$. I hope it is correct.",
            "The answer is (B) because A is wrong. (C) and (D) are not the answer.",
            "Heparin (B) is correct",
            (
                'The answer to the question "Which drug is given by injection as an '
                'anticoagulant?" is B.'
            ),
            "I choose B over A.",
            "Answer: B. Why is the answer not A? Because it is oral.",
            "Answer: B\n\nThe closest alternative answer is A.",
            "Answer: B\nExplanation: the answer is heparin, since answer A: aspirin is oral.",
        ],
    ),
    (
        DRUGS,
        EXCEPT,
        "B",
        [
            (
                "A. Aspirin - lowers platelets, true\nB. Heparin - false\nC. Metformin - true\n"
                "D. Insulin - true"
            ),
            "A is true. C is true. D is true. B is false.",
            "The exception is B.",
            "Heparin does not lower either.",
            "B is not one of them.",
            "The incorrect statement is B. The correct ones are A, C and D.",
            "B is incorrect.",
            "Answer: B is incorrect.",
            "The answer is B. Option B is incorrect. A is correct. C is correct.",
            "A, C and D all do. Therefore, the one that does not is heparin.",
        ],
    ),
    (
        DRUGS,
        INJECTED,
        None,
        [
            "A. Aspirin\nB. Hep",
            "Options:\nA. Aspirin\nB. Heparin\nC.",
            "Let me go through them.\nA. Aspirin: an antiplatelet drug that",
            "A. Aspirin: wrong\nB. Heparin: an anti",
            "Question: What lowers glucose fast?\nA. x\nAnswer: D",
            "The answer is A. The answer is B. " * 9,
            "Heparin is a drug. " * 20,
            "It is hard to say. " + "Heparin. " * 20,
            '{"answer":"A or B"}',
            '{"answer": null}',
            '{"reasoning":"A is oral, and B',
            "A. Aspirin\nB. Heparin\nC. Metformin\nD. Insulin\n" * 5,
            '{"answer":["A","B"]}',
            '{"answer":"unknown","reasoning":"Aspirin is listed."}',
            "A. Aspirin\nB",
            "The answer is",
        ],
    ),
    (
        SIGNS,
        WRONG_SIGN,
        "C",
        [
            "【回答】c",
            "【解答】(c)",
            "[回答] c",
            "答：c",
            "回答はcです。",
            "正解：c 難聴",
            "c 難聴",
            "c. 難聴",
            "**c**",
            "難聴です。",
            "難聴が誤りです。",
            "cが誤りである。",
            "a ○\nb ○\nc ×\nd ○\ne ○",
            "a 腹水 → 正しい\nb 黄疸 → 正しい\nc 難聴 → 誤り\nd 脾腫 → 正しい\ne 浮腫 → 正しい",
            "誤っているのはcです。\n\n- a 腹水：正しい。\n- b 黄疸：正しい。",
            "正解はCです。Cは誤りです。Aは正しい。",
            "C. 難聴\n\n解説：\nA. 腹水：正しい\nB. 黄疸：正しい\nC. 難聴：誤り",
            '{"回答":"c"}',
            "腹水、黄疸、脾腫、浮腫はみられますが、難聴はみられません。",
            "「難聴」は肝硬変の症状ではありません。",
            "○ a 腹水\n○ b 黄疸\n× c 難聴\n○ d 脾腫\n○ e 浮腫",
            (
                "A. 腹水：みられる\nB. 黄疸：みられる\nC. 難聴：みられない\nD. 脾腫：みられる\n"
                "E. 浮腫：みられる"
            ),
            "答えは **C** です。正しい選択肢はA、B、D、Eです。",
        ],
    ),
    (
        SIGNS,
        FROM_BILIRUBIN,
        "B",
        [
            "最も適切な選択肢はBです。",
            "したがって、答えは(b)となります。",
            "B（黄疸）",
            "黄疸（B）",
            "ビリルビンの上昇で生じるのは黄疸です。腹水は門脈圧亢進で生じます。",
            "正しいものはbです",
            "【回答】\nb",
            "b\n\n問題：次は？\n回答：c",
            "選択肢bが正解です。aは誤りです。",
            "正答 b",
            "解答\u3000Ｂ",
            "答えは黄疸です。",
        ],
    ),
    (
        SIGNS,
        FROM_BILIRUBIN,
        None,
        [
            "【回答】a,c",
            "【回答】ac",
            "【回答】aとc",
            "画像がないため回答できません。",
        ],
    ),
    (
        DISEASES,
        "下列哪项不是代谢病？",
        "C",
        [
            "答案：C",
            "【答案】c",
            "本题选C。",
            "C项错误，A、B、D均正确。",
            "不是代谢病的是C。",
            "A. 高血压：正确\nB. 糖尿病：正确\nC. 动脉粥样硬化：错误\nD. 贫血：正确",
            "最终答案是 **C**。",
            "正确答案：C．动脉粥样硬化",
            "答：C",
            "因此选择C。",
            '{"答案":"C"}',
        ],
    ),
]


@pytest.mark.parametrize(
    ("options", "question", "letter", "reply"),
    [(*case, reply) for *case, replies in CASES for reply in replies],
)
def test_reading(options, question, letter, reply):
    assert read_choice(reply, options, question) == letter
