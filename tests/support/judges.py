"""A judge that grades the pack's own prompts soundly, by comparing words."""

import re


def sound(request):
    def part(start, end):
        text = re.search(f"{re.escape(start)}(.*?){re.escape(end)}", request.text, re.DOTALL)[1]
        return re.findall(r"\w+", text.lower())

    def ends_with(response, key):
        return response[-len(key) :] == key and "not" not in response[: -len(key)]

    if "[Answer A]" in request.text:
        response = part("[Reply]", "[End")
        options = part("[Answer A]", "[Answer B]"), part("[Answer B]", "[Reply]")
        return "A: {}\nB: {}".format(*(9 if ends_with(response, each) else 1 for each in options))
    if "[Differential]" in request.text:
        listed = ends_with(part("[Differential]", "[End"), part("[Final diagnosis]", "[Diff"))
        return f"Score: {5 * listed}"
    if "[Key]" in request.text:
        response, key = part("[Reply]", "[End"), part("[Key]", "[Reply]")
        return "A" if response == key[:1] or ends_with(response, key) else "B"
    return str(int(ends_with(part("\nResponse: ", "\nGrade:"), part("\nAnswer: ", "\nResponse:"))))
