"""Makes models from fields that are already checked, and remembers which fields were given.

A model's state is its `__dict__` and pydantic's slot for the fields that were set. Setting those
directly is quicker than pydantic's model schema, which also makes a set for each instance.
"""

from collections.abc import Callable, Collection
from itertools import repeat
from typing import Any, TypeAlias

from pydantic import BaseModel

Fields: TypeAlias = dict[str, Any]
"""A model's values under their wire keys, in wire order."""

INSTANCE_DICT = vars(BaseModel)["__dict__"]
"""The descriptor behind `model.__dict__`, which gets past a frozen model's `__setattr__`."""
_GIVEN = vars(BaseModel)["__pydantic_fields_set__"]

new = object.__new__
set_fields: Callable[[Any, Fields], None] = INSTANCE_DICT.__set__
set_given: Callable[[Any, Collection[str]], None] = _GIVEN.__set__

_MANY_ROWS = 12  # From here on, two passes in C beat a loop in Python.


def given_keys(model: Any) -> Collection[str]:
    """The keys that were given. Where nothing was recorded, all of them were."""
    try:
        given: Collection[str] = _GIVEN.__get__(model)
    except AttributeError:
        given = vars(model).keys()
    return given


def assembler(cls: type) -> Callable[[Fields], Any]:
    """Makes a model that has every field."""

    def assemble(fields: Fields) -> Any:
        model: Any = new(cls)
        set_fields(model, fields)
        return model

    return assemble


def rows_assembler(cls: type) -> Callable[[tuple[Fields, ...]], tuple[Any, ...]]:
    """As `assembler`, with one call from pydantic into Python for a whole list."""

    def assemble_rows(rows: tuple[Fields, ...]) -> tuple[Any, ...]:
        models: list[Any] = []
        if len(rows) < _MANY_ROWS:
            for fields in rows:
                model: Any = new(cls)
                set_fields(model, fields)
                models.append(model)
        else:
            models += map(new, repeat(cls, len(rows)))
            any(map(set_fields, models, rows))
        return tuple(models)

    return assemble_rows
