import pytest

import sprawl_wire as sw
from golden_values import CLIENT, EARLIER, SERVER
from support import DECODE, GOLDEN, refused


def goldens(pattern):
    paths = sorted(GOLDEN.glob(pattern))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def test_every_built_value_has_a_golden_and_no_golden_lacks_one():
    def names(pattern):
        return {path.name.partition(".")[0] for path in GOLDEN.glob(pattern)}

    assert names("frames/client/*") == CLIENT.keys()
    assert names("frames/server/*") == SERVER.keys()
    assert names("earlier/*/*") == EARLIER.keys()


@goldens("frames/*/*.json")
def test_a_golden_is_what_the_constructors_build(path):
    built = {"client": CLIENT, "server": SERVER}[path.parent.name][path.stem]
    assert sw.encode_bytes(built) + b"\n" == path.read_bytes()
    assert DECODE[path.parent.name](path.read_bytes()) == built


@goldens("earlier/*/*.today.json")
def test_an_earlier_shape_reads_and_is_written_as_today(path):
    name = path.name.partition(".")[0]
    earlier = path.with_name(f"{name}.json").read_bytes()
    frame = DECODE[path.parent.name](earlier)
    assert frame == EARLIER[name]
    assert sw.encode_bytes(frame) + b"\n" == path.read_bytes() != earlier


@goldens("refused/*/*.json")
def test_a_refused_golden_gives_its_pointer(path):
    with refused(path.with_suffix(".pointer").read_text().strip()):
        DECODE[path.parent.name](path.read_bytes())
