"""Our readers as validators in a user's own pydantic model."""

from collections.abc import Callable
from typing import Any

from pydantic_core import CoreSchema, PydanticCustomError, ValidationError
from pydantic_core import core_schema as core

from ..errors import WireError


def with_pydantic_errors(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """`read`, raising pydantic's error in place of ours, with the whole `loc` and no input."""

    def validate(value: Any) -> Any:
        try:
            return read(value)
        except WireError as error:
            path, cause = error.path, error.cause
        # pydantic would attach the input to a `ValueError`, but keeps this error as it is.
        loc = tuple(int(step) if step.isdigit() else step for step in path.split("/")[1:])
        kind = PydanticCustomError("value_error", cause)
        raise ValidationError.from_exception_data("", [{"type": kind, "loc": loc, "input": None}])

    return validate


def ranked_schema(name: str, read: Callable[[Any], tuple[Any, bool]], **options: Any) -> CoreSchema:
    """The schema of `read`, which gives its result and whether the input matched exactly.

    A user's union prefers the member that matched exactly. A validator function has no way to say
    so, but pydantic's float schema does: a float is an exact match for it, and an int is not.
    """
    checked_read = with_pydantic_errors(read)

    def validate(value: Any, as_float: Callable[[float], Any]) -> Any:
        result, exact = checked_read(value)
        as_float(1.0 if exact else 1)
        return result

    validate.__name__ = name  # pydantic's errors tell a union's members apart by it.
    return core.no_info_wrap_validator_function(validate, core.float_schema(), **options)
