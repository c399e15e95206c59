"""The three ways in which images are published: in an archive, one by one, or in articles."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from medtasks.data import limits
from medtasks.data.fetch import pmc
from medtasks.data.fetch.archive import open_archive
from medtasks.data.fetch.batch import Job
from medtasks.data.fetch.checks import Checksum
from medtasks.data.fetch.hosts import Address
from medtasks.data.fetch.manifest import ImageSet, Origin
from medtasks.data.fetch.store import Receipt, Store
from medtasks.data.fetch.transfer import Client
from medtasks.data.folder import file_checksum
from medtasks.data.images import ImageFile, Images, image_stem, relative_image_path
from medtasks.errors import BadDataError, DownloadError, first_few

_Locate = Callable[[Client], tuple[Address, Checksum | None]]


def image_jobs(
    image_set: ImageSet,
    origin: Origin,
    store: Store,
    images: Images,
    needed: Sequence[str],
    spare: Sequence[str],
    *,
    again: bool,
) -> list[Job]:
    """`again` downloads an archive even for an image that it lacked the last time."""
    if not needed:
        return []
    if image_set.archive:
        address = Address(origin, image_set.archive)
        run = partial(_unpack, address, store, images.home, needed, spare, again)
        return [Job(image_set.archive, images.home, run)]

    def job(image: str, name: str, locate: _Locate) -> Job:
        return Job(f"Image {image}", images.home / name, partial(_get, store, images, name, locate))

    if image_set.index is None:
        return [job(image, image, partial(_at_its_path, origin, image)) for image in needed]
    index = store.folder.find_table(image_set.index)
    figures = pmc.read_index(index) if index else {}
    return [
        job(
            image,
            f"{image_stem(image)}.jpg",
            partial(_in_its_article, origin, store, figure, image),
        )
        for image in needed
        for figure in [figures.get(image_stem(image))]
    ]


def _at_its_path(origin: Origin, image: str, _client: Client) -> tuple[Address, None]:
    return Address(origin, image), None


def _in_its_article(
    bucket: Origin, store: Store, figure: pmc.Figure | None, image: str, client: Client
) -> tuple[Address, Checksum | None]:
    if figure is None:
        raise DownloadError("the authors name no article for it")
    return pmc.locate_figure(figure, bucket, lambda at: client.read(at, store.part(at, image)))


def _get(store: Store, images: Images, name: str, locate: _Locate, client: Client) -> int:
    try:
        destination = images.home / relative_image_path(name)
    except ValueError as error:
        raise DownloadError(str(error)) from None
    address, checksum = locate(client)
    part = store.part(address, name)
    client.get(address, part, limits.IMAGE_BYTES, checksum)
    try:
        ImageFile.inspect(name, part)
    except BadDataError:
        part.unlink()
        raise DownloadError(f"{address.url}: it is no whole image within the limits") from None
    store.place(part, destination, address.origin.label, address.path)
    return 1


def _unpack(
    address: Address,
    store: Store,
    home: Path,
    needed: Sequence[str],
    spare: Sequence[str],
    again: bool,
    client: Client,
) -> int:
    stems = set(map(image_stem, needed))
    earlier = store.receipts.get(address.path)
    held = earlier.members if earlier and earlier.origin == address.origin.label else None
    placed = 0
    if again or held is None or not stems.isdisjoint(held):
        wanted = stems.union(map(image_stem, spare))
        held, placed = _download_and_unpack(address, store, home, wanted, client)
    if lacking := sorted(stems.difference(held)):
        raise DownloadError(f"{address.url} lacks {first_few(lacking)}")
    return placed


def _download_and_unpack(
    address: Address, store: Store, home: Path, wanted: set[str], client: Client
) -> tuple[list[str], int]:
    """The stems of all members, and how many were placed. Only images of items are unpacked."""
    part, label = store.part(address), address.origin.label
    client.get(address, part, limits.ARCHIVE_BYTES)
    try:
        with open_archive(part) as archive:
            held = [member.stem for member in archive.members]
            chosen = [member for member in archive.members if member.stem in wanted]
            for member in chosen:
                piece = store.part(address, str(member))
                archive.extract(member, piece)
                store.place(piece, home / _below(home, member), label, f"{address.path}/{member}")
    except DownloadError as error:
        part.unlink()
        raise DownloadError(f"{address.url}: {error}") from None
    store.note(Receipt(address.path, label, address.path, file_checksum(part), held))
    part.unlink()
    return held, len(chosen)


def _below(home: Path, member: PurePosixPath) -> PurePosixPath:
    """An archive's own `images/` is not repeated inside ours."""
    return member.relative_to(home.name) if member.parts[0] == home.name else member
