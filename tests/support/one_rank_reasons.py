"""For two ranks. The first does not reason, but needs more than the task's cap to answer."""

import os
import sys

from lm_eval.models.huggingface import HFLM

from tests.support.harness import run
from tests.support.reasoners import script

if __name__ == "__main__":
    replies = ["So. " * 70 + "Answer: B", "<think>Hmm.</think>C"]
    model = script(HFLM(sys.argv[1], device="cpu"), replies[int(os.environ["RANK"])])
    if results := run("asclepius_mc_blind", model=model, apply_chat_template=True):
        print("accuracy", results["results"]["asclepius_mc_blind"]["acc,none"])
