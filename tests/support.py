"""Values and checks that several test files share."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest

import sprawl_wire as sw
from sprawl_wire.cli import main

ROOT = Path(__file__).resolve().parents[1]
GOLDEN = ROOT / "golden"
DECODE = {"client": sw.decode_client, "server": sw.decode_server}

RUN = "01990000-aaaa-7bbb-8ccc-0123456789ab"
IDEM = "idem1-" + "0123" * 8
HASH = "ab" * 32
KEY = "sk-" + "ant-" + "a" * 20
RANDOM_TEXT = "".join(["aB3", "dE5", "fG7", "hJ9", "kL1", "mN2", "pQ4"])

MODELS = [value for value in vars(sw).values() if hasattr(value, "model_fields")]
UNIONS = [
    sw.ClientFrame,
    sw.ServerFrame,
    sw.Command,
    sw.TypedCommand,
    sw.Query,
    sw.Answer,
    sw.Outcome,
    sw.CeilingLine,
    sw.Increment,
]


def exactly(value):
    """For comparing JSON values so that 1, 1.0 and true differ and key order does not count."""
    return json.dumps(value, sort_keys=True)


def nested(depth):
    value = []
    for _ in range(depth - 1):
        value = [value]
    return value


def all_text_of(error):
    """All that a log could show of a `WireError`."""
    assert error.__cause__ is None
    assert error.__context__ is None
    return f"{error} {error!r} {vars(error)} {sw.encode(error.refusal)}"


@contextmanager
def refused(path, saying="", code="E_WIRE_MISMATCH"):
    """The block raises a `WireError` at `path`, and no text with "canary" in it shows."""
    with pytest.raises(sw.WireError) as caught:
        yield
    assert (caught.value.code, caught.value.path) == (code, path)
    assert saying in str(caught.value)
    assert "canary" not in all_text_of(caught.value)


def invalid(path, saying=""):
    return refused(path, saying, "E_CONFIG_INVALID")


def attach(**fields):
    usual = {"name": "house", "base_url": "gw.example.test", "dialect": "open_ai", "idem": IDEM}
    return sw.AttachEndpoint(**usual | fields)


def select(**fields):
    return sw.SelectModel(
        **{"endpoint": "house", "model": "m", "tag": "main", "idem": IDEM} | fields
    )


def event(kind="run_started", data=None, **fields):
    usual = {"v": 2, "run": RUN, "seq": 0, "prev": HASH, "t": 1, "who": "city"}
    return sw.EventRecord(kind=kind, data={} if data is None else data, **usual | fields)


def answered(outcome):
    return sw.Answered(ask_id=1, as_of=9, outcome=outcome)


def refusal(**fields):
    usual = {"action": "call", "subject": "house", "recovery": "wait", "retry": "no"}
    return sw.Refusal(**{"code": "E_BUSY"} | usual | fields)


def cli(capsys, *arguments):
    """The exit status, standard output and standard error of a command."""
    status = main([str(argument) for argument in arguments])
    return status, *capsys.readouterr()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
