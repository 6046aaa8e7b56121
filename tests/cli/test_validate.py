"""`sprawl-wire validate` on files as people really save them."""

import gzip
import json
import subprocess
import sys
import textwrap
import tracemalloc

import pytest
from blake3 import blake3
from ledger_support import call, lines, note, reply, write_segments

import sprawl_wire as sw
from sprawl_wire.cli import documents, files
from support import GOLDEN, HASH, answered, attach, cli, event, refusal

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


@pytest.mark.parametrize(
    ("text", "reports"),
    [
        (f"{GOOD}\n  \n{GOOD}\r\n\t\r\n", []),
        ("[" + "\n" * 20 + f"{GOOD}]", []),
        (f"{GOOD} \n {GOOD}\n", ["1: (frame)", "2: (frame)"]),
    ],
)
def test_exact_ignores_blank_lines_but_not_spaces_beside_a_frame(validate, text, reports):
    assert validate(text, "--exact") == (int(bool(reports)), reports)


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
    pieces = [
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
    assert validate(saved("\n".join(pieces) + "\n")) == (
        1,
        ["1: (frame)", "5: /lagged/from", "6: (frame)", "7: (frame)", "9: /v"],
    )


@pytest.mark.parametrize("indent", [1, 2, "\t"])
def test_pretty_printed_frames(validate, indent):
    good = json.dumps(
        json.loads((GOLDEN / "frames/client/attach.json").read_bytes()), indent=indent
    )
    assert validate(f"\n{good}\n") == (0, [])
    start = good.count("\n") + 2
    bad = json.dumps(BAD_ATTACH, indent=indent)
    assert validate(f"{good}\n{bad}") == (1, [f"{start}: /command/attach_endpoint/secret"])


def test_a_frame_typed_over_several_lines(validate):
    assert validate('{"ask":\n {"ask_id": 1, "query": "metrics"}\n}') == (0, [])
    assert validate('{"ask": {\n  "ask_id": 1\n  "query": "metrics"\n}}') == (1, ["3: (frame)"])


def pretty(text, margin=""):
    return textwrap.indent(json.dumps(json.loads(text), indent=2), margin)


@pytest.mark.parametrize(
    ("pieces", "reports"),
    [
        ([f"{BAD} {GOOD}{BAD}", f" {BAD}"], ["1: /lagged/from"] * 2 + ["2: /lagged/from"]),
        ([GOOD[:10], "canary", BAD], ["2: (frame)", "3: /lagged/from"]),
        ([pretty(BAD), "// note"], ["1: /lagged/from", "7: (frame)"]),
        (["Sent:", pretty(GOOD)], ["1: (frame)"]),
        ([pretty(GOOD)[:-1], pretty(BAD)], ["5: (frame)", "7: /lagged/from"]),
        ([pretty(GOOD), json.dumps(event().model_dump(), sort_keys=True)], []),
        ([pretty(GOOD, "    ")] * 2, []),
        ([f"\ufeff{GOOD}"] * 2, []),
        ([sw.encode(answered(refusal())).replace('"outcome":', '"outcome":\n ')], []),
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
    (tmp_path / "array").write_text('[{"log":\n"café"}]', "latin-1")
    (tmp_path / "bad").write_text(BAD)
    files = [tmp_path / name for name in ("wide", "array", "\x1babsent", "bad")]
    status, printed, complaints = cli(capsys, "validate", *files)
    assert status == 2
    assert "wide:1: not UTF-8" in complaints
    assert "array:2: not UTF-8" in complaints
    assert r"\x1babsent: No such file" in complaints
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
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("torn", [GOOD[:10], GOOD[:20], '{"log":[', '{"answered":{"outcome":'])
@pytest.mark.parametrize("after", [BAD, pretty(BAD), sw.encode(refusal())[:-1] + ',"a":1}'])
def test_the_frame_after_a_torn_one_is_judged(validate, torn, after):
    status, reports = validate(f"{torn}\n{torn}\n{after}\n{GOOD}\n")
    assert (status, [report[0] for report in reports]) == (1, ["1", "2", "3"])


def test_a_line_may_be_torn_inside_a_character(capsys, tmp_path):
    (tmp_path / "f").write_bytes('{"log":"城'.encode()[:-1] + f"\n{BAD}".encode())
    status, printed, _ = cli(capsys, "validate", tmp_path / "f")
    assert (status, printed.count("\n")) == (1, 2)


ATTACH = sw.encode(attach(tuning=sw.EndpointTuning(headers=[{"name": "a", "value": "canary"}])))
IN_ATTACH = "1: /command/attach_endpoint"


@pytest.mark.parametrize(
    ("text", "report"),
    [
        (ATTACH.replace('"secret":null', '"secrets":"canary"'), IN_ATTACH),
        (ATTACH.replace('"label"', '"Label"'), f"{IN_ATTACH}/tuning"),
        (ATTACH.replace('"value"', '"canary":1,"value"'), f"{IN_ATTACH}/tuning/headers/0"),
        (ATTACH.replace('"secret":', '"secret":"canary","secret":'), f"{IN_ATTACH}/secret"),
        (GOOD.replace('"to"', '"\\u0074o":1,"to"'), "1: /lagged/to"),
        (f"{GOOD[:-1]},{GOOD[1:]}", "1: /lagged"),
        ('{"log":{"a":"\\u0022\\u0022","b":1,"b":1}}', "1: /log"),
        (ATTACH.replace('"secret":', '"secret ":'), IN_ATTACH),
        ('{"log":[{"canary":1,"canary":2}]}', "1: /log"),
    ],
)
def test_a_key_that_reading_would_drop_is_a_finding(validate, text, report):
    assert validate(text) == (1, [report])


def test_an_unknown_key_may_hold_what_only_our_parser_can_read(validate):
    assert validate(GOOD.replace('"to"', f'"a":{"[" * 1000}{"]" * 1000},"to"'))[0] == 1


def test_a_handshake_must_be_of_a_version_that_we_speak(validate):
    hello = sw.hello("canary", 79)
    frames = [
        hello,
        hello.model_copy(update={"wire_v": 80}),
        hello.model_copy(update={"wire_v": 7}),
        sw.Welcome(wire_v=80, schema_=HASH),
    ]
    assert validate("\n".join(map(sw.encode, frames))) == (
        1,
        ["2: /hello/schema", "3: /hello/wire_v", "4: /welcome/schema"],
    )


@pytest.mark.parametrize("text", ["", "\ufeff\r\n \n", "[]", "[\n]\n"])
def test_a_file_with_no_frame_is_a_finding(validate, text):
    status, reports = validate(text)
    assert (status, len(reports)) == (1, 1)


@pytest.mark.parametrize(
    ("text", "reports"),
    [
        (f'\ufeff[{GOOD}, {{"log":"]\\",["}}]', []),
        (f"[{GOOD},{BAD},1,\n{BAD}]", ["1: /lagged/from", "1: (frame)", "2: /lagged/from"]),
        (pretty(f"[{GOOD},{BAD}]"), ["8: /lagged/from"]),
        (f'[\n{{"lagged":canary}},\n\n{BAD}\n]', ["2: (frame)"]),
        (f"[{GOOD},]", ["1: (frame)"]),
        (f"[{GOOD}", ["1: (frame)"]),
        (f"[{GOOD},\n{GOOD[:5]}", ["2: (frame)"]),
        (f"[{GOOD}]\ncanary", ["1: (frame)"]),
        (f"[{GOOD} {GOOD}]", ["1: (frame)"]),
        (f"[{BAD},\n", ["1: /lagged/from", "1: (frame)"]),
        (f"[{GOOD}}}", ["1: (frame)"]),
        (f'[{{"log":"torn\\\n}},\n{BAD}]', ["1: (frame)"]),
    ],
)
def test_an_array_of_frames(validate, text, reports):
    assert validate(text) == (bool(reports), reports)


def test_an_array_may_be_larger_than_a_frame(validate):
    large = f'{{"log":"{"x" * 2**20}"}}'
    assert validate(f"[{','.join([large] * 17)},{BAD}]") == (1, ["1: /lagged/from"])


@pytest.mark.parametrize("gap", [",", ",\n"])
def test_an_array_too_large_to_hold_is_one_finding(validate, monkeypatch, gap):
    for module in (files, documents):
        monkeypatch.setattr(module, "LONGEST_PIECE", 100_000)
    status, (report,) = validate(f"[{gap.join([BAD] * 5000)}]")
    assert (status, report[:4]) == (1, "1: (")


def test_exact_wants_the_bytes_that_we_write(validate):
    for text in (f"\ufeff{GOOD}\r\n\r\n{GOOD}", f"[{GOOD}, {GOOD}]"):
        assert validate(text, "--exact") == (0, [])
    for text in (pretty(GOOD), f"{GOOD} ", '{"lagged":{"to":2,"from":1}}'):
        assert (validate(text), validate(text, "--exact")) == ((0, []), (1, ["1: (frame)"]))


def test_a_folder_is_its_json_files_at_any_depth(capsys, tmp_path):
    assert cli(capsys, "validate", "--exact", GOLDEN / "frames")[:2] == (0, "")
    (tmp_path / "notes.md").write_text("no frame")
    assert cli(capsys, "validate", tmp_path)[0] == 1
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    (tmp_path / "a" / "b.jsonl").write_text(BAD)
    status, printed, _ = cli(capsys, "validate", tmp_path)
    assert (status, printed.count("\n")) == (1, 1)
    assert "b.jsonl:1: /lagged/from" in printed


LEDGER = [line.decode() for line in lines(note(), call(), reply(5), note())]
RESAVED = [f"{json.dumps(json.loads(line))}\r\n" for line in LEDGER]


@pytest.mark.parametrize(
    "ledger",
    [LEDGER, ["\ufeff\n", *RESAVED], [*LEDGER, LEDGER[0][:9]]],
)
def test_a_ledger_gives_its_count_and_head_hash(capsys, tmp_path, ledger):
    (tmp_path / "f").write_bytes("".join(ledger).encode())
    status, printed, notes = cli(capsys, "validate", tmp_path / "f")
    head_hash = blake3(LEDGER[-1].rstrip().encode()).hexdigest()
    assert (status, printed) == (0, f"{tmp_path / 'f'}: 4 read, 0 bad, head_hash {head_hash}\n")
    assert ("f:5: note: a torn tail of 9 bytes" in notes) == (not ledger[-1].endswith("\n"))


@pytest.mark.parametrize(
    ("ledger", "report"),
    [
        (LEDGER[1:], "1: /seq"),
        ([LEDGER[0].rstrip().replace('"seq":0', '"seq":"0"')], "1: /seq"),
        ([RESAVED[0].replace('"text"', '"text": 1, "text"')], "1: /data"),
        (["\n", LEDGER[0], *LEDGER[2:]], "3: /seq"),
        ([line.replace('"t":0', '"t":1') for line in LEDGER], "2: /prev"),
        ([LEDGER[0], LEDGER[1].replace('"t":0', '"t":1,"t":0')], "2: /t"),
        ([LEDGER[0], f"{GOOD}\n"], "2: /v"),
        ([line.decode() for line in lines(note(), call(model=["canary"]))], "2: /data/model"),
    ],
)
def test_a_ledgers_first_fault_is_a_finding(validate, ledger, report):
    assert validate("".join(ledger)) == (1, [report])


@pytest.mark.parametrize(
    "saved",
    [
        lambda ledger: "\n".join(map(pretty, ledger)),
        lambda ledger: "".join(map(str.rstrip, ledger)),
        lambda ledger: f"[{','.join(map(str.rstrip, ledger))}]",
        lambda ledger: pretty(f"[{','.join(ledger)}]").replace("\n", "\r\n\r\n"),
    ],
    ids=["pretty", "no line breaks", "array", "pretty array"],
)
def test_a_ledger_in_another_layout_is_a_finding_and_no_chain_judges_it(validate, capsys, saved):
    assert validate(saved(LEDGER)) == (1, ["1: (line)"])
    assert "jq -c" in cli(capsys, "validate", "f")[1]
    assert validate(saved(LEDGER), "--no-chain") == (0, [])
    status, (report,) = validate(saved([*LEDGER, LEDGER[2].replace(":5", ":-5")]), "--no-chain")
    assert (status, report.split(": ")[1]) == (1, "/data/billed_usd_micros")


def test_a_ledger_can_be_held_to_its_canonical_bytes(validate):
    assert validate("".join(LEDGER), "--exact")[0] == 0
    assert validate("".join([LEDGER[0], *RESAVED[1:]]), "--exact") == (1, ["2: (line)"])


def test_no_chain_judges_each_record_by_itself(validate):
    bad = LEDGER[2].replace(":5", ":-5")
    reports = ["2: /data/billed_usd_micros", "4: /data/billed_usd_micros"]
    assert validate((LEDGER[3] + bad) * 2, "--no-chain") == (1, reports)


def test_a_folder_with_a_segment_is_one_ledger(capsys, tmp_path):
    ledger = [line.encode() for line in LEDGER]
    folder = write_segments(tmp_path / ".sprawling" / "ledger", ledger[:3], ledger[3:])
    for other in (folder / "index.json", tmp_path / "config.json"):
        other.write_text("no frame")
    for path in (folder, tmp_path):
        status, printed, _ = cli(capsys, "validate", path)
        assert (status, printed.split(",")[0]) == (0, f"{path}: 4 read")
    min(folder.glob("ledger-*")).unlink()
    status, printed, _ = cli(capsys, "validate", folder)
    assert status == 1
    assert "0003.jsonl:1: /seq: the ledger starts at seq 3" in printed
    assert "--no-chain" in printed
    assert cli(capsys, "validate", "--no-chain", folder)[0] == 0


def test_a_gzipped_segment_is_read_and_a_renamed_one_is_not_passed_over(capsys, tmp_path):
    ledger = [line.encode() for line in LEDGER]
    last = max(write_segments(tmp_path / "a", ledger[:3], ledger[3:]).iterdir())
    last.write_bytes(gzip.compress(last.read_bytes()))
    last = last.rename(f"{last}.gz")
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(BAD.encode()))
    status, printed, _ = cli(capsys, "validate", tmp_path)
    assert (status, "a: 4 read" in printed, "b.jsonl.gz:1: /lagged" in printed) == (1, True, True)
    last = last.rename(f"{last} (1)")
    status, printed, complaint = cli(capsys, "validate", tmp_path)
    assert (status, "0 bad" in printed, "b.jsonl.gz:1: /lagged" in printed) == (2, False, True)
    assert last.name in complaint
