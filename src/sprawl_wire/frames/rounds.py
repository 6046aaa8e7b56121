"""A run's turns with its model."""

from enum import StrEnum, auto

from .._codec import Model
from .scalars import GitOid, Raw, RunId, u32, u64


class Timing(StrEnum):
    """Whether a turn's times were measured."""

    MEASURED = auto()
    UNMEASURED = auto()


class Rounds(Model, tag="rounds", frozen=True):
    """Ask for the turns of a run."""

    run: RunId


class Used(Model, frozen=True):
    """What one call took: tokens, and microseconds in the `_us` fields."""

    input: u64
    output: u64
    cached: u64 | None = None
    cache_write: u64 | None = None
    first_us: u64 | None = None
    took_us: u64 | None = None


class Turn(Model, frozen=True):
    """One call to the model, and what came of it."""

    number: u32
    opened: u64
    t: u64
    timing: Timing
    first_at: u64 | None = None
    returned: u64 | None = None
    model: str | None = None
    said: str | None = None
    """The prose."""
    thought: str | None = None
    """The reasoning, never joined to the prose. Redacted thinking has no form on the wire."""
    spent: u64 | None = None
    """In micro-dollars."""
    used: Used | None = None
    stopped: str | None = None
    calls: tuple[Raw, ...] = ()
    notes: tuple[Raw, ...] = ()


class RoundsAnswer(Model, tag="rounds", under="answer", frozen=True):
    """The answer to `Rounds`."""

    run: RunId
    turns: tuple[Turn, ...] = ()
    opened_at: GitOid | None = None
    opening: Raw | None = None
    closing: Raw | None = None
    worktree: str | None = None
