"""Borrowing a model that a program has in memory, and giving it back as it was."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from typing import Any, NamedTuple

from lm_eval.api.model import LM

from medtasks.base.same_model import digest
from medtasks.errors import MedtasksError
from medtasks.harness.bridge.backends import identity
from medtasks.harness.bridge.patching import replaced
from medtasks.log import muted

# The other arguments of `hf` say how to load a model, and it would pass over them in silence.
_FOR_ANY_MODEL = (
    *("max_length", "truncation", "add_bos_token", "prefix_token_id", "backend", "logits_cache"),
    *("enable_thinking", "think_end_token", "chat_template_args"),
    *("softmax_dtype", "mixed_precision_dtype", "max_batch_size"),
)
_FOR_IMAGES = (
    *("image_max_side", "image_width", "image_height", "max_images", "interleave"),
    *("image_token_id", "image_string", "convert_img_format"),
)


class Borrowed(NamedTuple):
    lm: Any
    options: dict[str, Any]  # of the run, so that its results say which model it was


@contextmanager
def borrowed(
    model: Any, tokenizer: Any, name: str | None, options: Mapping[str, Any]
) -> Iterator[Borrowed]:
    """`model` is the harness's, or else one of transformers. `options` are the run's."""
    arguments = options.get("model_args") or {}
    with ExitStack() as undo:
        if isinstance(model, LM):
            _refuse({**options, "tokenizer": tokenizer}, "tokenizer", "model_args", "batch_size")
            lm = model
            _set_to_evaluate(getattr(lm, "model", None), undo)
        elif _is_network(model):
            model = _unwrapped(model)
            _set_to_evaluate(model, undo)
            lm = _back_end(model, tokenizer, arguments, options.get("batch_size") or 1)
        else:
            raise MedtasksError(
                f"A {type(model).__name__} cannot be evaluated. Give a transformers model, a model "
                'of the harness, or the name of a back end, such as "hf".'
            )
        _refuse(options, "device")
        undo.enter_context(replaced(lm, "cache_hook", lm.cache_hook))  # use_cache sets its own
        if hasattr(lm, "chat_applied"):  # hf-multimodal would remember an earlier run's template
            undo.enter_context(replaced(lm, "chat_applied", False))
        described = {
            "model": type(lm).__name__,
            "model_args": _which_model(lm, name) | arguments,
            "batch_size": getattr(lm, "batch_size", None),
            "device": str(getattr(lm, "device", None) or ""),
        }
        yield Borrowed(lm, {**options, **described})


def _refuse(options: Mapping[str, Any], *names: str) -> None:
    if given := [name for name in names if options.get(name)]:
        raise MedtasksError(f"This model is used as it was set up. Drop `{given[0]}`.")


def _is_network(model: object) -> bool:
    return isinstance(model, sys.modules["torch"].nn.Module) if "torch" in sys.modules else False


def _unwrapped(model: Any) -> Any:
    """From what distributed training and `torch.compile` put around it."""
    from accelerate.utils import extract_model_from_parallel

    model = extract_model_from_parallel(model)
    return extract_model_from_parallel(getattr(model, "_orig_mod", model))


def _set_to_evaluate(model: Any, undo: ExitStack) -> None:
    """Part by part, as a frozen one may be in another mode than the whole."""
    if _is_network(model):
        for part in reversed(list(model.modules())):  # so that the outermost is undone first
            undo.callback(part.train, part.training)
        model.eval()


def _back_end(model: Any, tokenizer: Any, arguments: Mapping[str, Any], batch_size: Any) -> Any:
    from lm_eval.models.hf_vlms import HFMultimodalLM
    from lm_eval.models.huggingface import HFLM
    from transformers import PreTrainedTokenizerBase, ProcessorMixin

    if not isinstance(tokenizer, PreTrainedTokenizerBase | ProcessorMixin):
        raise MedtasksError("Give the model's `tokenizer`, or for images its `processor`.")
    sees = isinstance(tokenizer, ProcessorMixin)
    known = (*_FOR_ANY_MODEL, *_FOR_IMAGES * sees)
    if unfit := [name for name in arguments if name not in known]:
        raise MedtasksError(
            f"`model_args` has {unfit[0]}, which cannot apply to a model in memory. Set it on the "
            f"model or its processor. These apply: {', '.join(known)}."
        )
    own = deepcopy(tokenizer)  # the harness gives it a padding token and a side

    def take_processor(lm: Any, *_given: Any, **_options: Any) -> None:
        """The stock method drops one that it is given."""
        lm.processor, lm.tokenizer = own, own.tokenizer

    with (
        replaced(model, "tie_weights", lambda: None),  # training may have parted them
        replaced(HFMultimodalLM, "_create_tokenizer", take_processor),
        muted("lm_eval.models.huggingface"),  # it warns of any model in memory
    ):
        kind = HFMultimodalLM if sees else HFLM
        return kind(pretrained=model, tokenizer=own, batch_size=batch_size, **arguments)


def _which_model(lm: Any, name: str | None) -> dict[str, Any]:
    """Runs with equal arguments are taken for one model's, and training keeps the name."""
    model = getattr(lm, "model", None)
    own = model if isinstance(model, str) else getattr(model, "name_or_path", None)
    found = {"model": name or own or type(model or lm).__name__}
    if _is_network(model):
        found["weights"] = digest(identity.of_weights(model))[:12]
    if address := getattr(lm, "base_url", None):
        found["base_url"] = address
    return found
