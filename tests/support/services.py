"""How hosted APIs are documented, or reported, to fail, and 40 questions to put to them."""

import json
import re
import shutil
from collections import Counter
from threading import Lock

from tests.support.harness import SAMPLE
from tests.support.server import Raw, chat_response

TASK = "asclepius_mc"


def error(status, message, headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


FILTERED = error(
    400,
    "The response was filtered due to the prompt triggering Azure OpenAI's content management "
    "policy.",
    param="prompt",
    code="content_filter",
)
TOO_LONG = error(
    400,
    "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000.",
    param="messages",
    code="context_length_exceeded",
)
NO_CREDIT = error(400, "Your credit balance is too low to access the Anthropic API.")
NO_QUOTA = error(429, "You exceeded your current quota.", code="insufficient_quota")
BAD_IMAGE = error(400, "Could not process image")
NOTHING_FITTED = error(
    400,
    "Could not finish the message because max_tokens or model output limit was reached. "
    "Please try again with higher max_tokens.",
)
_RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "40s"}
GEMINI_LIMIT = Raw(
    429,
    [{"error": {"code": 429, "message": "You exceeded your quota.", "details": [_RETRY_INFO]}}],
)
# Each takes the tokens that the account allows, and those of the prompt (60) and the cap.
OVER_THE_LIMIT = {
    "groq": lambda limit, wanted: error(
        413,
        f"Request too large for model `m` on tokens per minute (TPM): Limit {limit}, "
        f"Requested {wanted}, please reduce your message size and try again.",
        code="rate_limit_exceeded",
    ),
    "openai": lambda limit, wanted: error(
        429,
        f"Request too large for m on tokens per min (TPM): Limit {limit}, Requested {wanted}.",
        code="rate_limit_exceeded",
    ),
    "openrouter": lambda limit, wanted: error(
        402,
        "This request requires more credits, or fewer max_tokens. "
        f"You requested up to {wanted - 60} tokens, but can only afford {limit - 60}.",
    ),
}
_WHOLE = json.dumps(chat_response(content="b")).encode()
PASSING = {
    "429": error(429, "Rate limit reached. Check your plan and billing.", {"Retry-After": "1"}),
    "500": error(500, "The server had an error."),
    "502 page": Raw(502, b"<html><body>Bad Gateway</body></html>"),
    "529": error(529, "Overloaded"),
    "finish error": chat_response("error", content=""),
    "finish abort": chat_response("abort", content="The answer is"),
    "error with 200": {"error": {"code": 502, "message": "Provider returned error"}},
    "no choices": {"choices": []},
    "cut JSON": Raw(200, _WHOLE[:30]),
    "cut body": Raw(200, _WHOLE[:30], length=len(_WHOLE)),
    "400 once": error(400, "Timed out while reading the image"),
    "hang-up": None,
}


def questions(folder, count=40):
    """A data root whose item N asks "Case N", and has the key that `right` gives."""
    shutil.copytree(SAMPLE / "asclepius", folder / "asclepius")
    path = folder / "asclepius" / "Asclepius_bench.json"
    row = json.loads(path.read_text())[0]
    rows = [
        row | {"question_id": n, "question": f"Case {n}. {row['question']}", "answer": _key(n)}
        for n in range(count)
    ]
    path.write_text(json.dumps(rows))
    return folder


def reports(folder, count):
    """The same, with the sample's last report for each item."""
    shutil.copytree(SAMPLE / "asclepius", folder / "asclepius")
    path = folder / "asclepius" / "Asclepius_bench.json"
    row = json.loads(path.read_text())[-1]
    rows = [row | {"question_id": n, "question": f"Case {n}. Report."} for n in range(count)]
    path.write_text(json.dumps(rows))
    return folder


def _key(number):
    return "abc"[number % 3]


def case(request):
    """None for a greeting."""
    found = re.search(r"Case (\d+)\.", request.text)
    return found and int(found[1])


def right(request):
    return "OK" if case(request) is None else _key(case(request))


def but_for(cases, fault, answer=right):
    return lambda request: fault if case(request) in cases else answer(request)


def at_first(fault, answer=right, times=1):
    """Each prompt fails so many times before it gets its answer."""
    tries, lock = Counter(), Lock()

    def flaky(request):
        with lock:
            tries[request.text] += 1
            fails = tries[request.text] <= times
        return fault if fails else answer(request)

    return flaky


def openai_reasoning(answer):
    def service(request):
        if "max_tokens" in request.body:
            message = (
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead."
            )
            return error(400, message, param="max_tokens", code="unsupported_parameter")
        if "stop" in request.body:
            message = "Unsupported parameter: 'stop' is not supported with this model."
            return error(400, message, param="stop", code="unsupported_parameter")
        if request.body.get("temperature", 1) != 1:
            message = "Unsupported value: 'temperature' does not support 0 with this model."
            return error(400, message, param="temperature", code="unsupported_value")
        return answer(request)

    return service


def claude(answer):
    def service(request):
        if request.body.get("temperature", 1) != 1:
            return error(400, "`temperature` is deprecated for this model.", param=None)
        if any(not stop.strip() for stop in request.body.get("stop", ())):
            return error(400, "stop_sequences: each stop sequence must contain non-whitespace")
        return answer(request)

    return service


def gemini(answer):
    def service(request):
        for name in request.body.keys() & {"seed", "random_seed"}:
            message = f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.'
            return Raw(400, [{"error": {"code": 400, "message": message}}])
        return answer(request)

    return service


def mistral(answer):
    def service(request):
        extra = [
            {"loc": ["body", name], "msg": "Extra inputs are not permitted", "input": value}
            for name, value in request.body.items()
            if name in ("seed", "max_completion_tokens")
        ]
        if extra:
            return Raw(422, {"object": "error", "message": {"detail": extra}})
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Perhaps (d)."}]}
        return chat_response(content=[thinking, {"type": "text", "text": answer(request)}])

    return service
