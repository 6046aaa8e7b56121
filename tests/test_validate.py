"""`sprawl-wire validate` on files as people really save them."""

import json
import subprocess
import sys
import textwrap
import tracemalloc

import pytest

import sprawl_wire as sw
from support import GOLDEN, answered, attach, cli, event, refusal

GOOD = '{"lagged":{"from":1,"to":2}}'
BAD = '{"lagged":{"from":"canary","to":2}}'
BAD_ATTACH = json.loads(sw.encode(attach()))
BAD_ATTACH["command"]["attach_endpoint"]["secret"] = "canary"


@pytest.fixture
def validate(capsys, tmp_path, monkeypatch):
    """Gives the exit status and the `line: pointer` of each report."""
    monkeypatch.chdir(tmp_path)

    def run(text, *options):
        (tmp_path / "f").write_bytes(text.encode())
        status, printed, summary = cli(capsys, "validate", *options, "f")
        assert "canary" not in printed + summary
        return status, [": ".join(line[2:].split(": ")[:2]) for line in printed.splitlines()]

    return run


def test_every_golden_is_valid_and_every_refused_one_is_not(capsys):
    assert cli(capsys, "validate", *GOLDEN.glob("frames/*/*.json"))[:2] == (0, "")
    paths = list(GOLDEN.glob("refused/*/*.json"))
    status, printed, _ = cli(capsys, "validate", *paths)
    assert (status, printed.count("\n")) == (1, len(paths))


@pytest.mark.parametrize(
    "saved",
    [str, lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n"), str.rstrip],
    ids=["clean", "BOM", "CRLF", "no last newline"],
)
def test_each_bad_line_is_reported_and_the_rest_is_read(validate, saved):
    line = event().model_dump_json()
    lines = [
        GOOD[:10],
        GOOD,
        "",
        "  ",
        BAD,
        "canary",
        '{"canary":1}',
        line,
        line.replace("2", "[]", 1),
    ]
    assert validate(saved("\n".join(lines) + "\n")) == (
        1,
        ["1: (frame)", "5: /lagged/from", "6: (frame)", "7: (frame)", "9: /v"],
    )


@pytest.mark.parametrize("indent", [0, 2, "\t"])
def test_pretty_printed_frames(validate, indent):
    good = json.dumps(
        json.loads((GOLDEN / "frames/client/attach.json").read_bytes()), indent=indent
    )
    assert validate(f"\n{good}\n") == (0, [])
    start = good.count("\n") + 2
    bad = json.dumps(BAD_ATTACH, indent=indent)
    assert validate(f"{good}\n{bad}") == (1, [f"{start}: /command/attach_endpoint/secret"])


def test_a_frame_typed_over_several_lines(validate):
    assert validate('{"ask":\n{"ask_id": 1, "query": "metrics"}\n}') == (0, [])
    assert validate('{"ask": {\n  "ask_id": 1\n  "query": "metrics"\n}}') == (1, ["3: (frame)"])


def pretty(text, margin=""):
    return textwrap.indent(json.dumps(json.loads(text), indent=2), margin)


@pytest.mark.parametrize(
    ("pieces", "reports"),
    [
        ([GOOD[:5], f" {BAD}", f" {BAD}"], ["1: (frame)", "2: /lagged/from", "3: /lagged/from"]),
        ([GOOD[:10], "canary", GOOD], ["1: (frame)", "2: (frame)"]),
        ([pretty(BAD), "// note"], ["1: /lagged/from", "7: (frame)"]),
        (["Sent:", pretty(GOOD)], ["1: (frame)"]),
        ([pretty(GOOD)[:-1], pretty(BAD)], ["5: (frame)", "7: /lagged/from"]),
        ([pretty(GOOD), json.dumps(event().model_dump(), sort_keys=True)], []),
        ([pretty(GOOD, "    ")] * 2, []),
        ([f"\ufeff{GOOD}"] * 2, []),
        ([sw.encode(answered(refusal())).replace('"outcome":', '"outcome":\n')], []),
    ],
)
def test_one_frames_layout_does_not_hide_or_spoil_the_next(validate, pieces, reports):
    assert validate("\n".join(pieces)) == (bool(reports), reports)


def test_a_side_is_enforced(validate):
    assert validate(GOOD, "--side=server") == (0, [])
    assert validate(GOOD, "--side=client") == (1, ["1: (frame)"])


def test_a_line_over_the_limit_is_one_report(validate):
    assert validate(f'{{"log":"{"x" * 2**24}"}}\n{BAD}') == (1, ["1: (frame)", "2: /lagged/from"])


def test_a_file_that_cannot_be_read_is_named_and_the_others_are_still_read(capsys, tmp_path):
    (tmp_path / "wide").write_text(GOOD, "utf-16")
    (tmp_path / "bad").write_text(BAD)
    files = [tmp_path / name for name in ("wide", "absent", "bad")]
    status, printed, complaints = cli(capsys, "validate", *files)
    assert status == 2
    assert "wide:1: not UTF-8" in complaints
    assert "absent: No such file" in complaints
    assert "bad:1: /lagged/from: expected an integer" in printed


def test_standard_input():
    command = [sys.executable, "-m", "sprawl_wire", "validate"]
    done = subprocess.run(command, input=f"{GOOD}\n{BAD}\n", capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stdout.startswith("<stdin>:2: /lagged/from: ")


def test_a_large_file_is_streamed(capsys, tmp_path):
    path = tmp_path / "large"
    path.write_text(f'{{"log":"{"x" * 1000}"}}\n' * 5000)
    cli(capsys, "validate", GOLDEN / "frames/server/lagged.json")
    tracemalloc.start()
    try:
        assert cli(capsys, "validate", path)[0] == 0
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 10
    finally:
        tracemalloc.stop()
