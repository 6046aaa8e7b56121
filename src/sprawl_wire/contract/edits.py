"""What was added to, removed from, renamed or moved in a list of names."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .findings import ChangeClass, Effect, Finding


class Edits(NamedTuple):
    added: list[str]
    removed: list[str]
    renamed: dict[str, str]
    reordered: bool

    @property
    def came(self) -> set[str]:
        return {*self.added, *self.renamed.values()}

    @property
    def went(self) -> set[str]:
        return {*self.removed, *self.renamed}

    def findings(self, noun: str, owner: str, class_: ChangeClass) -> Iterator[Finding]:
        """For a closed set, in which a reader refuses what it does not know."""
        refuses, reads = Effect.MAY_REFUSE, Effect.READS
        for name in self.added:
            yield Finding(f"{noun}-added", f"{owner}.{name}", "new", refuses, reads, class_)
        for name in self.removed:
            yield Finding(f"{noun}-removed", f"{owner}.{name}", "gone", reads, refuses, class_)
        for name, now in self.renamed.items():
            place = f"{owner}.{name}"
            yield Finding(f"{noun}-renamed", place, f"now {now}", refuses, refuses, class_)


def in_sequence(
    old: Sequence[str], new: Sequence[str], alike: Callable[[str, str], bool] = lambda *_: True
) -> Edits:
    """A name counts as renamed when one `alike` takes its place."""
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
