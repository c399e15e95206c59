"""What a finished run cost, at the user's prices."""

from medtasks.base.price import Price, billed_output
from medtasks.errors import first_few
from medtasks.runs.model_runs import ModelRuns
from medtasks.summaries import Table


def cost_table(model: ModelRuns, price: Price) -> Table:
    """A part of the cost is never given for the whole."""
    used = {t: (t.record.usage.prompt_tokens, billed_output(t.record.usage)) for t in model.tasks}
    unknown = [task.spec.name for task, counts in used.items() if None in counts]
    unknown += [name for run in model.runs for name in run.others]
    if unknown:
        note = f"The run has no count of tokens for {first_few(unknown)}. A chat API reports them."
        return Table("Cost", [dict.fromkeys(("prompt_tokens", "output_tokens", "cost"))], [note])
    prompt, output = (sum(filter(None, counts)) for counts in zip(*used.values(), strict=True))
    row = {"prompt_tokens": prompt, "output_tokens": output, "cost": price.of(prompt, output)}
    notes = [f"At {price.prompt:g} and {price.output:g} a million, with any cached responses."]
    if any(task.record.judge for task in used):
        notes.append("The judge's tokens are not counted.")
    return Table("Cost", [row], notes)
