"""Keeps the cost of large input in step with its size."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic_core import ErrorDetails, ValidationError, from_json

from .reader import Validate

LARGE = 1024 * 1024
_SCREENED = 64 * 1024


@contextmanager
def collector_paused(worthwhile: bool = True) -> Iterator[None]:
    """For making many models. They have no cycles, and the collector would walk them repeatedly."""
    # If it is off already, that is the program's choice or another thread's pause.
    pausing = worthwhile and gc.isenabled()
    if pausing:
        gc.disable()
    try:
        yield
    finally:
        if pausing:
            gc.enable()


def early_bad_row(text: Any, read: Validate) -> ErrorDetails | None:
    """The first failure in a whole row near the start. None leaves it to the full parse.

    Parsed, 16 MiB of tiny rows takes over 512 MiB, and that is not worth spending on a refusal.
    """
    start = text[:_SCREENED]
    try:
        head = from_json(
            start if isinstance(start, str) else str(start, "utf-8", "ignore"),
            allow_inf_nan=False,
            allow_partial=True,
        )
        read(head)
    except ValidationError as error:
        return next((e for e in error.errors() if _in_a_whole_row(head, e["loc"])), None)
    except (ValueError, TypeError):
        pass
    return None


def _in_a_whole_row(value: Any, location: tuple[int | str, ...]) -> bool:
    for step in location:
        if isinstance(step, int) and step < len(value) - 1:
            return True
        value = value[step] if isinstance(step, int) else value.get(step)
    return False
