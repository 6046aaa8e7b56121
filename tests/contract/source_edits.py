"""Edits to the library's source that hold whichever queries are typed by now."""

from sprawl_wire.contract import current


def untyped_query(bare):
    """The tag of a query that is still untyped."""
    untyped = current()["description"]["Query"]["passed"]
    return min(tag for tag, body in untyped.items() if (body is None) == bare)


def typing_a_query(tag, fields):
    union = "TypedQuery: TypeAlias = "
    model = f'class NewlyTyped(Model, tag="{tag}", frozen=True):\n    {fields}\n'
    return "frames/queries.py", union, f"{model}{union}NewlyTyped | "
