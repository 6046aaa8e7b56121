"""The edits to a contract, and what each means for the versions and for readers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple


class ChangeClass(StrEnum):
    """What an edit asks of the version numbers."""

    NAMES = auto()
    """The schema hash moves by itself, and WIRE_V stays."""
    SHAPE = auto()
    """The schema hash stays the same, so WIRE_V must increase."""
    REFINEMENT = auto()
    """The frames stay and the Python types change, so the package version must mark a break."""
    PACKAGE = auto()
    """A stored payload or a limit changed. The package version increases, and WIRE_V stays."""
    VERSION = auto()
    """WIRE_V itself changed."""


class Effect(StrEnum):
    """What a reader does with frames from the other side of an edit."""

    READS = "reads them"
    DEFAULTS = "reads them, with the default"
    LOSES = "reads them, but loses a value"
    MAY_REFUSE = "refuses some"
    REFUSES = "refuses them"


READS, MAY_REFUSE, REFUSES = Effect.READS, Effect.MAY_REFUSE, Effect.REFUSES


@dataclass(frozen=True, slots=True)
class Finding:
    """One edit. Its `id` and `place` identify it, and stay the same from release to release."""

    id: str
    place: str
    detail: str
    old_reader: Effect
    new_reader: Effect
    class_: ChangeClass = ChangeClass.SHAPE
    bytes_only: bool = False
    """Both sides read the same values, and write different bytes."""

    def as_json(self) -> dict[str, str | bool]:
        """This finding as `sprawl-wire diff --format json` prints it."""
        return {
            "id": self.id,
            "class": self.class_,
            "place": self.place,
            "detail": self.detail,
            "old_reader": self.old_reader.name.lower(),
            "new_reader": self.new_reader.name.lower(),
            "bytes_only": self.bytes_only,
        }

    def __str__(self) -> str:
        what = "inputs" if self.class_ is ChangeClass.PACKAGE else "frames"
        return (
            f"[{self.class_}] {self.id} at {self.place}: {self.detail}\n"
            f"    an old reader of new {what} {self.old_reader}; "
            f"a new reader of old {what} {self.new_reader}"
            f"{'; only the bytes change' if self.bytes_only else ''}"
        )


class Edits(NamedTuple):
    """How one list of names became another."""

    added: list[str]
    removed: list[str]
    renamed: dict[str, str]
    reordered: bool

    def findings(self, noun: str, owner: str, class_: ChangeClass) -> Iterator[Finding]:
        """The findings for a closed set of names, where a reader refuses an unknown name."""
        for name in self.added:
            yield Finding(f"{noun}-added", f"{owner}.{name}", "new", MAY_REFUSE, READS, class_)
        for name in self.removed:
            yield Finding(f"{noun}-removed", f"{owner}.{name}", "gone", READS, MAY_REFUSE, class_)
        for name, now in self.renamed.items():
            place = f"{owner}.{name}"
            yield Finding(f"{noun}-renamed", place, f"now {now}", MAY_REFUSE, MAY_REFUSE, class_)


def in_sequence(
    old: Sequence[str], new: Sequence[str], alike: Callable[[str, str], bool] = lambda *_: True
) -> Edits:
    """A name counts as renamed when a new name that is `alike` takes its place."""
    before, after = set(old), set(new)
    renamed = {
        was: now
        for was, now in zip(old, new, strict=False)
        if was not in after and now not in before and alike(was, now)
    }
    kept = [renamed.get(name, name) for name in old if name in after or name in renamed]
    is_kept = set(kept).__contains__
    return Edits(
        added=[name for name in new if not is_kept(name)],
        removed=[name for name in old if name not in after and name not in renamed],
        renamed=renamed,
        reordered=kept != [name for name in new if is_kept(name)],
    )


def in_set(came: set[str], went: set[str]) -> Edits:
    """One name that came and one that went count as a rename."""
    if len(came) == len(went) == 1:
        return Edits([], [], {min(went): min(came)}, reordered=False)
    return Edits(sorted(came), sorted(went), {}, reordered=False)
