import pytest
from pydantic import BaseModel

import sprawl_wire as sw
from golden_values import CLIENT, EARLIER, SERVER
from support import DECODE, GOLDEN, refused

BUILT = {"client": CLIENT, "server": SERVER}


def goldens(pattern):
    paths = sorted(GOLDEN.glob(pattern))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def rebuilt(value):
    """`value`, made again from the leaves up by the public constructors."""
    if isinstance(value, tuple):
        return [*map(rebuilt, value)]
    if isinstance(value, BaseModel):
        return type(value)(**{name: rebuilt(field) for name, field in value})
    return value


@goldens("frames/*/*.json")
def test_the_constructors_can_build_a_golden(path):
    frame = rebuilt(DECODE[path.parent.name](path.read_bytes()))
    assert sw.encode_bytes(frame) + b"\n" == path.read_bytes()


@pytest.mark.parametrize(
    ("side", "name"), [(side, name) for side, frames in BUILT.items() for name in frames]
)
def test_a_golden_is_the_value_written_out_in_python(side, name):
    built, golden = BUILT[side][name], (GOLDEN / "frames" / side / f"{name}.json").read_bytes()
    assert sw.encode_bytes(built) + b"\n" == golden
    assert DECODE[side](golden) == built


@pytest.mark.parametrize("name", EARLIER)
def test_an_earlier_shape_reads_and_is_written_as_today(name):
    (path,) = GOLDEN.glob(f"earlier/*/{name}.json")
    frame = DECODE[path.parent.name](path.read_bytes())
    assert frame == EARLIER[name]
    today = path.with_suffix(".today.json").read_bytes()
    assert sw.encode_bytes(frame) + b"\n" == today != path.read_bytes()


@goldens("refused/*/*.json")
def test_a_refused_golden_gives_its_pointer(path):
    with refused(path.with_suffix(".pointer").read_text().strip()):
        DECODE[path.parent.name](path.read_bytes())
