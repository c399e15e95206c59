"""Running downloads side by side, so that one that fails does not cost the others."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from medtasks.data.fetch.transfer import Client, without_the_hubs_bars
from medtasks.data.folder import DataFolder
from medtasks.errors import BadDataError, DownloadError

_AT_ONCE = 8


class Job(NamedTuple):
    what: str  # for messages
    destination: Path
    run: Callable[[Client], int]  # gives the number of files that it placed


@dataclass
class Outcome:
    downloaded: int = 0
    failures: list[str] = field(default_factory=list)

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(self.downloaded + other.downloaded, self.failures + other.failures)


def run_jobs(folder: DataFolder, jobs: Sequence[Job]) -> Outcome:
    """One job shows its bytes, in the library's own bar. Several share a bar of files."""
    run = partial(_run, folder, Client(shows_bytes=len(jobs) == 1))
    if len(jobs) <= 1:
        return sum(map(run, jobs), Outcome())
    # Unlike an executor's, these threads do not hold up Ctrl-C while a host makes them wait.
    with without_the_hubs_bars(), ThreadPool(_AT_ONCE) as pool:
        outcomes = tqdm(
            pool.imap(run, jobs),
            desc=f"Downloading {folder.benchmark}",
            total=len(jobs),
            unit="file",
            mininterval=0.1 if sys.stderr.isatty() else 10,  # spares a job's log
        )
        return sum(outcomes, Outcome())


def _run(folder: DataFolder, client: Client, job: Job) -> Outcome:
    try:
        return Outcome(job.run(client))
    except (DownloadError, BadDataError, OSError) as error:
        cause = f"cannot write: {error.strerror}" if isinstance(error, OSError) else error
        failure = (
            f"{job.what} could not be downloaded ({cause}). Run `{folder.fetch_command}` "
            f"to try again, or get it yourself and put it at {job.destination}."
        )
        return Outcome(failures=[failure])
