"""What models that run in this process and take images share."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, TypeVar

from lm_eval.api.instance import Instance
from lm_eval.api.model import CacheHook
from lm_eval.models.utils import resize_image
from tqdm import tqdm

from medtasks.base.completion import Completion
from medtasks.benchmark import IMAGE_PLACE
from medtasks.data.images import ImageFile
from medtasks.harness.bridge.backends.base import Backend, a_number, image_reference, images_of
from medtasks.harness.bridge.backends.routing import answered_apart
from medtasks.harness.bridge.patching import replaced, required, takes
from medtasks.harness.continuations import Continuation, Likelihood, Rule
from medtasks.harness.task.conversation import ChatMessage

Answer = TypeVar("Answer")

PLACEHOLDER = "<image>"
_VISUAL_TOKEN = re.compile(r"^[<\[].*(?:image|img|video|vision)", re.IGNORECASE)
_AUTO_BATCH_SIZE = 128  # images decoded at a time where the engine does its own batching


class VisionBackend(Backend):
    takes_images = True

    def text_prompt(self, text: str) -> str:
        """Text that only looks like an image's token is broken by an invisible character."""
        inert = self._image_tokens.sub(lambda token: _broken(token[0]), text)
        return inert.replace(IMAGE_PLACE, PLACEHOLDER)

    def chat_prompt(self, messages: Sequence[ChatMessage], images: Sequence[ImageFile]) -> Any:
        marked = [each | {"content": self.text_prompt(each["content"])} for each in messages]
        with self._template_gets_arguments():
            prompt = super().chat_prompt(marked, images)
        if isinstance(prompt, str) and PLACEHOLDER not in self._added_tokens:
            return prompt.replace(_broken(PLACEHOLDER), PLACEHOLDER)  # only the template read it
        return prompt

    def template_arguments(self) -> dict[str, Any]:
        """The harness's vLLM back end loses an `enable_thinking` inside `chat_template_args`."""
        return self.settings.template_arguments | super().template_arguments()

    def _template_gets_arguments(self) -> AbstractContextManager[None]:
        if not (arguments := self.template_arguments()):
            return nullcontext()
        render = required(getattr(self.lm, "processor", None), "apply_chat_template")
        return replaced(self.lm.processor, "apply_chat_template", partial(render, **arguments))

    def keeps_images_in_place(self) -> bool:
        probe = [{"role": "user", "content": f"medtasks before{IMAGE_PLACE}medtasks after"}]
        return not re.search(r"medtasks before\s*medtasks after", str(self.chat_prompt(probe, [])))

    @cached_property
    def _added_tokens(self) -> list[str]:
        return list(getattr(getattr(self.lm, "tokenizer", None), "get_added_vocab", dict)())

    @cached_property
    def _image_tokens(self) -> re.Pattern[str]:
        own = [token for token in self._added_tokens if _VISUAL_TOKEN.search(token)]
        return re.compile("|".join(map(re.escape, [PLACEHOLDER, *own])))

    def image_arguments(self, images: Sequence[ImageFile]) -> dict[str, Any]:
        return {"visual": [image_reference(image) for image in images]} if images else {}

    def generate(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Completion]:
        if not images:
            return super().generate(requests, images)

        def by_prompt(batch: list[Instance]) -> list[Completion]:
            return answered_apart(
                batch, _has_images, lambda _, part: self.finished(part, self.generate_batch(part))
            )

        return self._in_batches(requests, images, by_prompt)

    def loglikelihood(
        self, requests: list[Instance], images: Mapping[str, ImageFile]
    ) -> list[Likelihood]:
        if not images:
            return super().loglikelihood(requests, images)

        def by_prompt(batch: list[Instance]) -> list[Likelihood]:
            answers = answered_apart(batch, _has_images, lambda _, p: self.loglikelihood_batch(p))
            return list(map(a_number, answers))

        with self.tokens.left_open() if self._has_tokenizer else nullcontext():
            return self._in_batches(requests, images, by_prompt)

    def generate_batch(self, requests: list[Instance]) -> list[str]:
        quiet = {"disable_tqdm": True} if takes(self.stock_generate, "disable_tqdm") else {}
        return self.ask_stock(requests, **quiet)

    def loglikelihood_batch(self, requests: list[Instance]) -> list[Likelihood]:
        raise NotImplementedError

    def continuation(self, request: Instance) -> Continuation:
        encode = partial(self.lm.tokenizer.encode, add_special_tokens=False)
        prompt = self.with_image_tokens(request.args[0])
        return Continuation.after(prompt, request.args[1], Rule.of(request), encode)

    def with_image_tokens(self, prompt: str) -> str:
        return prompt

    def resized(self, request: Instance) -> list[Any]:
        """A request's decoded images, at the size that the stock back end generates with."""
        limits = self.lm.image_width, self.lm.image_height, self.lm.image_max_side
        return [resize_image(image, *limits) for image in images_of(request)]

    def _in_batches(
        self,
        requests: list[Instance],
        images: Mapping[str, ImageFile],
        answer: Callable[[list[Instance]], list[Answer]],
    ) -> list[Answer]:
        """Decode one batch of items' images at a time, and cache answers under their images."""
        size = getattr(self.lm, "batch_size", 1)
        size = size if isinstance(size, int) else _AUTO_BATCH_SIZE
        by_item = defaultdict(list)
        for position, request in enumerate(requests):
            by_item[request.doc_id].append(position)
        # Longest first, as the harness does: little padding, and memory runs out early or never.
        items = sorted(by_item.values(), key=lambda places: -len(requests[places[0]].args[0]))
        answers: dict[int, Answer] = {}
        with tqdm(
            total=len(requests), desc=requests[0].task_name, disable=self.lm.rank != 0
        ) as bar:
            for start in range(0, len(items), size):
                places = [place for item in items[start : start + size] for place in item]
                # The stock back ends would cache these answers under their text alone.
                with replaced(self.lm, "cache_hook", CacheHook(None)):
                    answered = answer(
                        with_decoded_images([requests[place] for place in places], images)
                    )
                for place, each in zip(places, answered, strict=True):
                    answers[place] = each
                    request = requests[place]
                    self.lm.cache_hook.add_partial(request.request_type, request.args, each)
                bar.update(len(places))
        return [answers[position] for position in range(len(requests))]


def with_decoded_images(
    requests: Sequence[Instance], images: Mapping[str, ImageFile]
) -> list[Instance]:
    decode = cache(lambda image_id: images[image_id].decode())
    decoded = []
    for request in requests:
        if visual := [decode(reference["id"]) for reference in images_of(request)]:
            *plain, extra = request.args
            request = replace(request, arguments=(*plain, extra | {"visual": visual}))
        decoded.append(request)
    return decoded


def _has_images(request: Instance) -> bool:
    return bool(images_of(request))


def _broken(token: str) -> str:
    return f"{token[0]}\N{ZERO WIDTH SPACE}{token[1:]}"
