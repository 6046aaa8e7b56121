"""The tables in the manual's page of frames, made from the shapes and their docstrings."""

from collections.abc import Iterable, Iterator
from textwrap import fill

from ..._codec import shapes
from ..description import field_entry, named_shapes, notation
from ..snapshot import SIDES, Contract, payload_shapes

MARKER = "<!-- `sprawl-wire update` writes the rest of this page. Edit the declarations. -->"


def tables(contract: Contract) -> str:
    """The page from `MARKER` on."""
    limits, stored = contract["limits"], contract["stored"]
    on_wire = named_shapes(*(side.shape for side in SIDES.values()))
    in_ledger = named_shapes(*payload_shapes().values())
    numbers = [
        ("The wire version, `WIRE_V`", contract["wire_v"]),
        ("The wire versions that we accept", ", ".join(map(str, limits["wire_versions"]))),
        ("The record format that we write", stored["record_format"]),
        ("The largest frame, unless you pass `max_bytes`", f"{limits['max_frame_bytes']:,} bytes"),
        ("The deepest nesting, counting the frame's own brace", f"{limits['max_depth']} levels"),
    ]
    payloads = [(f"`{kind}`", f"`{name}`") for kind, name in stored["payloads"].items()]
    scalars = [
        (f"`{name}`", _values(shape)) for name, shape in sorted((on_wire | in_ledger).items())
    ]
    blocks = [
        MARKER,
        "## Versions and limits",
        _table(["Number", "Value"], numbers),
        "## Unions",
        *(_union(shape) for shape in on_wire.values() if isinstance(shape, shapes.Union)),
        "## Structs",
        *_structs(on_wire.values()),
        "## Stored payloads",
        _table(["Kind", "Type, in `sprawl_wire.rules`"], payloads),
        *_structs(shape for name, shape in in_ledger.items() if name not in on_wire),
        "## Scalars and enums",
        _table(["Type", "Values"], [row for row in scalars if row[1]]),
    ]
    return "\n\n".join(blocks) + "\n"


def _table(heading: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def _union(union: shapes.Union) -> str:
    tags_of: dict[tuple[str, str], list[str]] = {}
    for variant in union.variants:
        body = "bare" if variant.body is None else f"`{shapes.type_name(variant.body)}`"
        python = f"`{variant.cls.__name__}`" if variant.cls else "the variant inside"
        tags_of.setdefault((body, python), []).append(f"`{variant.tag}`")
    rows = [(", ".join(tags), *alike) for alike, tags in tags_of.items()]
    return f"### {union.name}\n\n{_table(['Tag', 'Body', 'Python type'], rows)}"


def _structs(named: Iterable[shapes.Shape]) -> Iterator[str]:
    for struct in named:
        if isinstance(struct, shapes.Struct):
            schemas = struct.cls.model_json_schema()["properties"]  # These have the docstrings.
            rows = [
                (
                    f"`{f.key}`",
                    f"`{notation(field_entry(f))}`",
                    schemas[f.key].get("description", ""),
                )
                for f in struct.fields
            ]
            yield f"### {struct.name}"
            yield fill(_summary(struct.cls) + " An unknown key is refused." * struct.closed, 100)
            yield _table(["Field", "Type", "Meaning"], rows)


def _values(shape: shapes.Shape) -> str | None:
    match shape:
        case shapes.Integer(bits=bits, least=least):
            return str(least) if least == 2**bits - 1 else f"{least} to 2^{bits}-1"
        case shapes.Text(wanted=wanted):
            return wanted
        case shapes.Enum(members=members):
            return f"{_summary(type(members[0]))} " + " ".join(f"`{name}`" for name in members)
        case shapes.Json(cls=cls, object_only=False):
            return _summary(cls)
    return None


def _summary(cls: type) -> str:
    return " ".join((cls.__doc__ or "").split())
