"""One task's items, images and demonstrations, with the record of where they came from."""

import hashlib
import math
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import get_args

from medtasks import __version__
from medtasks.base.record import FORMAT, DataStatus, Record
from medtasks.base.settings import Settings
from medtasks.data.folder import DataFolder, data_root, file_checksum, is_named
from medtasks.data.images import ImageFile, Images
from medtasks.data.source import Item, SelectedItems, Source, image_ids
from medtasks.data.task_files import TaskFiles
from medtasks.data.wording import Wording
from medtasks.errors import BadDataError, MedtasksError, MissingDataError, first_few
from medtasks.log import about, warn_once
from medtasks.marks import SAMPLE_MARK
from medtasks.task_spec import TaskSpec


class TaskData:
    """Reads the test items at once; images and demonstrations only on request."""

    def __init__(self, spec: TaskSpec, settings: Settings) -> None:
        self._spec = spec
        self._settings = settings
        self.folder = DataFolder(data_root(settings.data_dir), spec.benchmark)
        self._source = spec.hooks.source()
        self._files = TaskFiles(spec.folder, self.folder, downloads=not is_named(settings.data_dir))
        self.path, self._rows = self._files.read(self._source, spec.hooks.read)
        self._all_items = [row for row in self._rows if spec.hooks.includes(row)]
        if not self._all_items:
            raise BadDataError(
                [f"{self.path}: no row belongs to {spec.name}. Add some, or run the other tasks."]
            )
        ids = Counter(item["id"] for item in self._all_items)
        if repeated := [str(id_) for id_, count in ids.items() if count > 1]:
            raise BadDataError(
                [f"{self.path}: items share the id {first_few(repeated)}. Give each its own."]
            )
        self.items = self._random_subset(self._all_items)
        self.images: Mapping[str, ImageFile] = {}

        checksum = self._source.checksum(self.path, self._rows)
        self.record = Record(
            format=FORMAT,
            pack_version=__version__,
            data=self._status(self._source, self.path, checksum, len(self._rows)),
            checksum=checksum,
            wording=None,
            judge=None,
            caveat=self._source.caveat,
            subset=settings.subset,
        )
        if isinstance(self._rows, SelectedItems):
            self.record.add(Record(**self._rows.record))
        self.keep(self.items)

    @cached_property
    def folder_images(self) -> Images:
        return self._source.images(self.folder, self.path)

    def keep(self, items: list[Item]) -> None:
        """Go on with only these items, and record that."""
        self.items = items
        self.record.add(Record(items=len(items), **self._spec.hooks.data_record(items)))
        if len(items) < len(self._all_items):
            self.record.items_left_out = len(self._all_items) - len(items)
            self._trust_at_most("partial")

    def wording(self) -> Wording:
        self._files.get_wording()
        return self._spec.wording(self.folder)

    def image_ids(self) -> list[str]:
        return image_ids(self.items)

    def lacks_images(self) -> bool:
        return any(image not in self.folder_images for image in self.image_ids())

    def missing_images_message(self) -> str:
        """Counted over the whole source, which is what the user has to get."""
        wanted = image_ids(self._rows)
        missing = [image for image in wanted if image not in self.folder_images]
        absent = set(missing)
        items = [row["id"] for row in self._rows if not absent.isdisjoint(row.get("images", ()))]
        return (
            f"{len(missing):,} of the {len(wanted):,} images of {self._spec.benchmark} are "
            f"missing ({first_few(missing)}): get them from "
            f"{self._source.image_origin or self._source.origin} and put "
            f"them in {self.folder_images.home}.{self._files.fetch_advice(self._source)} "
            f"Items that need them: {first_few(items)}."
        )

    def load_images(self) -> None:
        """Check every image that will be sent, and drop items only if the user allowed it."""
        failure = self._download_images()
        if self._settings.allow_missing:
            if failure:
                warn_once(failure)
            self._drop_items_without_images()
        if self.lacks_images():
            raise MissingDataError(
                f"{failure or self.missing_images_message()} "
                "Or run the _blind tasks, which need none, or "
                """leave out their items with --metadata '{"allow_missing": true}'."""
            )
        needed = self.image_ids()
        self.images = self._files.inspect_images(self._source, self.path, needed)
        digests = "".join(f"{image} {self.images[image].sha256}\n" for image in sorted(needed))
        self.record.images = len(needed)
        self.record.image_checksum = hashlib.sha256(digests.encode()).hexdigest()
        pinned = [self._files.is_pinned(file.path, file.sha256) for file in self.images.values()]
        if not all(pinned):  # no benchmark publishes its images' checksums
            self._trust_at_most("unverified")

    def demonstrations(self, shots: int, seed: int | None) -> dict[str, list[Item]]:
        """By item id. They are drawn for all items, so that a subset does not change them."""
        source = self._spec.hooks.demonstration_source()
        if source is None or not shots:
            return {}
        path, pool = self._files.read(source, self._spec.hooks.read_demonstrations)
        try:
            drawn = self._spec.hooks.demonstrations(self._all_items, pool, shots, seed)
        except MedtasksError as error:
            raise BadDataError([f"{path}: {error}"]) from None
        checksum = file_checksum(path)
        self.record.demonstration_checksum = checksum
        self._trust_at_most(self._status(source, path, checksum, len(pool)))
        return {item["id"]: shown for item, shown in zip(self._all_items, drawn, strict=True)}

    def warnings(self) -> list[str]:
        """What a reader of the scores must know about this data."""
        if self.record.data == "sample":
            return [f"The data in {self.folder.path} is the {SAMPLE_MARK}."]
        warnings = [self._source.caveat] if self._source.caveat else []
        warnings += self.changes()
        if self._source.rows not in (None, len(self._rows)):
            warnings.append(
                f"{self.path} has {len(self._rows):,} items where the benchmark has "
                f"{self._source.rows:,}, so its scores are not the benchmark's."
            )
        if self.record.data == "partial":
            share = f"{len(self.items):,} of {len(self._all_items):,}"
            warnings.append(about(self._spec.name, "the score is partial, over {} items.", share))
        return warnings

    def changes(self) -> list[str]:
        """Warnings of the files, among those read so far, that differ from their downloads."""
        return self._files.warnings

    def inspect_image(self, image_id: str) -> ImageFile:
        file = self.folder_images.inspect(image_id)
        self._files.is_pinned(file.path, file.sha256)  # notes a change
        return file

    def flaws(self) -> list[str]:
        """Items that are scored although they cannot be answered as they stand."""
        flaws = {item["id"]: self._spec.hooks.flaw(item) for item in self.items}
        return [f"{self.path}, item {id_}: {flaw}." for id_, flaw in flaws.items() if flaw]

    def _status(self, source: Source, path: Path, checksum: str, rows: int) -> DataStatus:
        status = source.status(self.folder, path, checksum, rows)
        is_pinned = self._files.is_pinned(path)
        # Where a checksum is known, it alone decides.
        vouched_for = is_pinned and not source.checksums and status == "unverified"
        return "official" if vouched_for else status

    def _download_images(self) -> str:
        """What went wrong, if anything."""
        # A subset of the items that have images must not depend on which were downloaded.
        items = self._all_items if self._settings.allow_missing else self.items
        failures = self._files.get_images(
            self._source, self.path, image_ids(items), image_ids(self._rows)
        )
        vars(self).pop("folder_images", None)
        return str(BadDataError(failures)) if failures else ""

    def _drop_items_without_images(self) -> None:
        unit = self._spec.hooks.unit
        lacking = {
            unit(item)
            for item in self._all_items
            if any(image not in self.folder_images for image in item["images"])
        }
        whole = [item for item in self._all_items if unit(item) not in lacking]
        if not whole:
            raise MissingDataError(
                f"{self.missing_images_message()} Without them {self._spec.name} has no item."
            )
        self.record.items_without_images = len(self._all_items) - len(whole)
        self.keep(self._random_subset(whole))

    def _random_subset(self, items: list[Item]) -> list[Item]:
        """Whole units, ranked by a hash of their id: the same on every machine and variant."""
        if self._settings.subset is None:
            return items
        hooks = self._spec.hooks
        ranked = sorted(
            set(map(hooks.unit, items)), key=lambda u: hashlib.sha256(u.encode()).digest()
        )
        chosen = set(ranked[: math.ceil(self._settings.subset / hooks.unit_size)])
        return [item for item in items if hooks.unit(item) in chosen]

    def _trust_at_most(self, status: DataStatus) -> None:
        """A task's data is only as trustworthy as its least trustworthy part."""
        self.record.data = min(self.record.data, status, key=get_args(DataStatus).index)
