"""One edit to the contract, and what it means for the version and for readers."""

from dataclasses import dataclass
from enum import StrEnum, auto


class ChangeClass(StrEnum):
    """What an edit asks of the version numbers."""

    NAMES = auto()
    """The schema hash moves by itself, and WIRE_V stays."""
    SHAPE = auto()
    """The hash can't see it, so WIRE_V must increase."""
    REFINEMENT = auto()
    """The frames stay and the Python types change, so the package version must mark a break."""
    PACKAGE = auto()
    """What a ledger stores, or a limit. The package version must increase, and WIRE_V stays."""
    VERSION = auto()
    """WIRE_V itself."""


class Effect(StrEnum):
    """What a reader does with frames from the other side of an edit."""

    READS = "reads them"
    DEFAULTS = "reads them, with the default"
    LOSES = "reads them, but loses a value"
    MAY_REFUSE = "refuses some"
    REFUSES = "refuses them"


@dataclass(frozen=True, slots=True)
class Finding:
    """One edit. `id` and `place` together name it, and neither is ever reworded."""

    id: str
    place: str
    detail: str
    old_reader: Effect
    new_reader: Effect
    class_: ChangeClass = ChangeClass.SHAPE
    bytes_only: bool = False
    """Both sides read the same values, and write different bytes."""

    def as_json(self) -> dict[str, str | bool]:
        """As `sprawl-wire diff --format json` prints it."""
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
