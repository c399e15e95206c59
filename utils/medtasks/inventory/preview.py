"""A page that shows each item as the model will see it."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from medtasks.base.saving import drafting
from medtasks.base.settings import Settings
from medtasks.benchmark import IMAGE_PLACE
from medtasks.data.folder import data_root
from medtasks.data.sending import as_png
from medtasks.data.source import Item
from medtasks.errors import MedtasksError
from medtasks.harness.task.questions import Questions
from medtasks.inventory.check import Findings, main_tasks, specs_by_benchmark
from medtasks.scoring.task_data import TaskData
from medtasks.task_spec import TaskSpec, optional_hook

_LONGEST_SIDE = 512  # up to which an image keeps its very pixels


class Figure(NamedTuple):
    caption: str
    url: str = ""  # empty where it cannot be shown


class Card(NamedTuple):
    id: str
    prompt: list[tuple[str, Iterator[Figure]]]  # text, and the images that follow it
    beside: Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Section:
    spec: TaskSpec
    data: TaskData
    questions: Questions

    @classmethod
    def of(cls, spec: TaskSpec, settings: Settings) -> "Section":
        data = TaskData(spec, settings)
        wording = data.wording()
        questions = Questions(
            spec=spec,
            settings=settings,
            wording=wording,
            prompts={item["id"]: spec.prompts(item, wording)[:1] for item in data.items},
            demonstrations={},
            images={},
            backend=None,
            chat_template=None,
            multi_turn=False,
            users_instruction="",
            answer_delimiter="",
            demonstration_delimiter="",
        )
        return cls(spec, data, questions)

    @property
    def is_confidential(self) -> bool:
        return bool(self.spec.hooks.source().credentialed or self.data.record.confidential)

    def cards(self) -> Iterator[Card]:
        beside = optional_hook(self.spec.folder, "checks", "beside_preview", _gold_answer)
        for item in self.data.items:
            yield Card(str(item["id"]), self._prompt(item), beside(item))

    def _prompt(self, item: Item) -> list[tuple[str, Iterator[Figure]]]:
        placed = self.questions.prompts[item["id"]][0].images
        images = list(
            (item.get("images", ()) if placed is None else placed) if self.spec.has_images else ()
        )
        texts = self.questions.about(item)[0].context.split(IMAGE_PLACE)
        runs: list[tuple[str, list[str]]] = []
        for text in texts:
            if text or not runs:
                runs.append((text, []))
            runs[-1][1].extend(images[:1])
            images = images[1:]
        runs[-1][1].extend(images)  # without places, they follow the text
        return [(text, map(self._figure, ids)) for text, ids in runs]

    def _figure(self, image_id: str) -> Figure:
        if image_id not in self.data.folder_images:
            return Figure(f"{image_id}: missing")
        try:
            image = self.data.inspect_image(image_id).decode()
        except MedtasksError:
            return Figure(f"{image_id}: unreadable")
        caption = f"{image_id}, {image.width} × {image.height}"
        kind = "png" if max(image.size) <= _LONGEST_SIDE else "jpeg"
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        image.info.clear()
        output = io.BytesIO()
        if kind == "jpeg":
            image.save(output, kind, quality=90)
        encoded = base64.b64encode(output.getvalue() or as_png(image)).decode()
        return Figure(caption, f"data:image/{kind};base64,{encoded}")


def write_preview(findings: Mapping[str, Findings], data_dir: Path | None, path: Path) -> None:
    """Of the data sets whose rows are valid. One image at a time is in memory."""
    settings = Settings(data_dir=data_root(data_dir))
    sections = []
    for benchmark, specs in specs_by_benchmark(list(findings)).items():
        for spec in _one_for_each_data_set(specs):
            if spec.hooks.dataset_name in findings[benchmark].items:
                with Findings().collecting():  # the check has reported the same
                    sections.append(Section.of(spec, settings))
    environment = Environment(
        loader=PackageLoader("medtasks.inventory"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("preview.html").stream(sections=sections, findings=findings)
    try:
        with drafting(path, private=True) as draft:  # it may show patients
            page.dump(str(draft), encoding="utf-8", errors="replace")
    except OSError as error:
        raise MedtasksError(
            f"{path} cannot be written ({error.strerror}). Name another file."
        ) from None


def _one_for_each_data_set(specs: Sequence[TaskSpec]) -> list[TaskSpec]:
    """The plainest task with images, where there is one."""
    chosen: dict[tuple[str, str], TaskSpec] = {}
    for spec in sorted(main_tasks(specs), key=lambda s: (not s.has_images, len(s.name), s.name)):
        chosen.setdefault(spec.data_set, spec)
    return [chosen[key] for key in sorted(chosen)]


def _gold_answer(item: Item) -> dict[str, list[str]]:
    return {"Gold answer": [str(item["target"])]}
