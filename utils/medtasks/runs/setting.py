"""Whether two scores were made in the same way, and the fewest words that tell them apart."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from medtasks.runs.aspects import ASPECTS, CHAT, IMAGES, SHOTS, Aspect, Implied
from medtasks.runs.public import fingerprint
from medtasks.runs.task_run import TaskRun

Key = tuple[Aspect, str]  # one thing that can differ, such as one generation argument

ALWAYS_SAID: frozenset[Key] = frozenset({(SHOTS, ""), (CHAT, "")})


@dataclass(frozen=True)
class Setting:
    """An aspect that it lacks is unknown or cannot matter, and so differs from nothing."""

    aspects: Mapping[Aspect, Mapping[str, str]]

    @classmethod
    def of(cls, tasks: Sequence[TaskRun]) -> "Setting":
        """Of a task, or of tasks that were run together."""
        aspects = {}
        for aspect in ASPECTS:
            if known := [words for task in tasks if (words := aspect.of(task)) is not None]:
                keys = dict.fromkeys(key for words in known for key in words)
                aspects[aspect] = {k: _joined(w[k] for w in known if k in w) for k in keys}
        if tasks:  # named by the most shots, since some tasks are held to fewer
            aspects[SHOTS] = dict(SHOTS.of(max(tasks, key=lambda task: task.shots or 0)) or {})
        if any(task.record.items_left_out for task in tasks):  # the checksum is of those in use
            aspects.pop(IMAGES, None)
        return cls(aspects)

    @classmethod
    def from_saved(cls, saved: Mapping[str, Mapping[str, str]]) -> "Setting":
        return cls({aspect: saved[aspect.differs] for aspect in ASPECTS if aspect.differs in saved})

    def as_saved(self) -> dict[str, dict[str, str]]:
        return {aspect.differs: dict(words) for aspect, words in self.aspects.items()}

    def differences(self, other: "Setting") -> list[Key]:
        return [
            (aspect, key)
            for aspect, ours in self.aspects.items()
            if (theirs := other.aspects.get(aspect, ours)) != ours
            for key in {**ours, **theirs}
            if ours.get(key) != theirs.get(key)
        ]

    def only(self, *kinds: str) -> "Setting":
        return Setting({each: words for each, words in self.aspects.items() if each.kind in kinds})

    def words(self, keys: Collection[Key] | None = None) -> list[str]:
        return [
            said
            for aspect, words in self.aspects.items()
            for key, said in words.items()
            if keys is None or (aspect, key) in keys
        ]

    def label(self, keys: Iterable[Key] = ()) -> str:
        return ", ".join(self.words(ALWAYS_SAID.union(keys)))

    @property
    def description(self) -> list[str]:
        """For a reader who sees no other run: all that is not the usual."""
        return [words for words in self.words() if not isinstance(words, Implied)]


def telling_apart(pairs: Iterable[tuple[Setting, Setting]], said: Collection[Key] = ()) -> set[Key]:
    """Few keys that, with those already `said`, tell the two of each pair apart if any can."""
    chosen: set[Key] = set()
    confused = [one.differences(two) for one, two in pairs]
    while confused := [keys for keys in confused if keys and {*chosen, *said}.isdisjoint(keys)]:
        counts = Counter(key for keys in confused for key in keys)
        chosen.add(min(counts, key=lambda key: (-counts[key], ASPECTS.index(key[0]))))
    return chosen


def _joined(words: Iterable[str]) -> str:
    """A group's, from its tasks'."""
    distinct = sorted(set(words), key=lambda each: (not each.startswith("medtasks"), each))
    if len(distinct) == 1:
        return distinct[0]
    if said := [each for each in distinct if not isinstance(each, Implied)]:
        return ", ".join(said)
    name, mark, _ = distinct[0].partition("#")
    return Implied(name + fingerprint(distinct) if mark else ", ".join(distinct))
