import csv
import io
import json

import pytest
from ledger_support import attach, call, lines, note, reply, tokens, write_segments

from sprawl_wire.cli import files, ledgers
from support import RUN, cli

DAY = 24 * 60 * 60 * 1000
CACHED = tokens(1000, 100, cache_read_tokens=200, cache_write_tokens=300)
LEDGER = lines(
    attach(),
    call(),
    reply(1_234_567_890, tokens(7, 1), t=DAY - 1),
    reply(None, CACHED, t=DAY),
    reply(t=2**64 - 1),
    ("cache_renewed", {"billed_usd_micros": 0}),
)
SUMS = "calls,input_tokens,output_tokens,cache_read_tokens,cache_write_tokens,usd_micros"
SUMS = [*SUMS.split(","), "unpriced_calls"]


@pytest.fixture
def spend(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*options, ledger=LEDGER, prices=None):
        (tmp_path / "f").write_bytes(b"".join(ledger))
        if prices is not None:
            (tmp_path / "p").write_bytes(prices.encode(errors="surrogateescape"))
            options += ("--prices", "p")
        return cli(capsys, "spend", "f", *options)

    return run


def columns(result, *keys):
    status, printed, _ = result
    assert status == 0
    return [tuple(row[key] for key in keys) for row in json.loads(printed)]


def test_json_is_by_model_with_unknown_last(spend):
    assert json.loads(spend("--format=json")[1]) == [
        {"model": "m"} | dict(zip(SUMS, [3, 1007, 101, 200, 300, 1_234_567_890, 2], strict=True)),
        {"model": None} | dict(zip(SUMS, [1, 0, 0, 0, 0, 0, 0], strict=True)),
    ]


def test_text_is_an_aligned_table_in_dollars(spend):
    assert spend()[1].splitlines() == [
        "model      calls  input  output  cache read  cache write           cost  unpriced",
        "m              3  1,007     101         200          300  $1,234.567890         2",
        "(unknown)      1      0       0           0            0      $0.000000         0",
        "total          4  1,007     101         200          300  $1,234.567890         2",
        "",
        "2 of 4 calls unpriced, and not in the cost",
        "  1: no price for the model; --prices FILE gives prices by model",
        "  1: the ledger has no model or no usage, so no price can apply",
    ]


def test_prices_of_0_leave_a_call_unpriced_and_the_report_says_so(spend):
    prices = "m = {input = 0, output = 0}"
    assert columns(spend("--format=json", prices=prices), "unpriced_calls") == [(2,), (0,)]
    printed = spend(prices=prices)[1]
    assert "1: all of the model's prices are 0" in printed
    assert "--prices" not in printed


def test_every_key(spend):
    keys = ["day", "kind", "who", "run", "account", "endpoint", "model"]
    assert columns(spend("--format=json", "--by", ", ".join(keys)), *keys)[1:] == [
        (day, "model_returned", "city", RUN, None, "house", "m")
        for day in ("1970-01-01", "1970-01-02", None)
    ]
    with pytest.raises(SystemExit, match="2"):
        spend("--by=month")


def test_sums_are_exact_past_64_bits(spend):
    most = 2**64 - 1
    result = spend("--format=json", ledger=lines(*[reply(most, tokens(most))] * 2))
    assert columns(result, "input_tokens", "usd_micros") == [(2 * most, 2 * most)]


def test_an_empty_ledger_has_an_empty_report(spend):
    assert spend("--format=json", ledger=[]) == (0, "[]\n", "f: note: it holds no record\n")
    assert spend(ledger=[])[1].splitlines()[1].split() == ["total", *"00000", "$0.000000", "0"]


def named(*models):
    return lines(*(event for model in models for event in (call(model), reply(1))))


def test_no_name_in_a_csv_is_a_formula(spend):
    formulas, plain = ["\t1", "\r1", "+1", "-1", "=1", "@1"], ['a,"b"\n=1', "c\r=1"]
    printed = spend("--format=csv", ledger=named(*formulas, *plain, ""))[1]
    heading, *rows = csv.reader(io.StringIO(printed, newline=""))
    assert (heading, rows[-1]) == (["model", *SUMS], ["", *"1000010"])
    assert [row[0] for row in rows[:-1]] == [f"'{name}" for name in formulas] + plain


def test_text_shows_no_control_character_and_aligns_wide_ones(spend):
    rows = spend(ledger=named("\x1b[2J\n\u202e", "e\u0301", "城"))[1].splitlines()[1:4]
    assert [row[: row.index(" 1 ")] for row in rows] == [
        r"\x1b[2J\n\u202e" + " " * 5,
        "e\u0301" + " " * 19,
        "城" + " " * 18,
    ]


@pytest.mark.parametrize(
    ("prices", "micros"),
    [
        ('["m"]\ninput = 2.5\noutput = 10', 2500 + 1000),
        (
            "\ufeff[m]\r\ninput = 0.29\r\noutput = 0\r\ncache_read = 1e1\r\ncache_write = 0",
            145 + 2000,
        ),
    ],
)
def test_prices_are_for_unpriced_calls_that_have_a_usage(spend, prices, micros):
    result = spend("--format=json", prices=prices)
    assert columns(result, "usd_micros", "unpriced_calls") == [(1_234_567_890 + micros, 1), (0, 0)]


@pytest.mark.parametrize(
    ("prices", "saying"),
    [
        *[
            (f"[m]\noutput = 1\ninput = {price}", saying)
            for price, saying in [
                ("-0.5", "negative"),
                ("nan", "finite"),
                ("inf", "finite"),
                ("true", "number"),
                ('"2.5"', "no quotes"),
                ("0.0000001", "millionth"),
                (f"1.{'0' * 40}1", "millionth"),
                ("1e-999999999", "millionth"),
                ("1e999999999", "too large"),
                (f"1e{'9' * 30}", "too large"),
                ("2,5", "not TOML"),
                ("[" * 5000, "too deep"),
                ("\udce9", "UTF-8"),
                ("1\ncache = 1", 'unknown key "cache"'),
            ]
        ],
        ("[m]\ninput = 1", "no output price"),
        ("input = 1", "not a table"),
        ("[gpt-4.1]\ninput = 1\noutput = 1", 'quote it: ["gpt-4.1"]'),
    ],
    ids=lambda text: ascii(text[-20:]),
)
def test_a_bad_prices_file_is_named(spend, prices, saying):
    status, printed, complaint = spend(prices=prices)
    assert (status, printed, complaint[:16]) == (2, "", "sprawl-wire: p: ")
    assert saying in complaint


def test_a_cost_that_overflows_names_its_line(spend):
    ledger = lines(call(), reply(None, tokens(2**63)), note())
    status, printed, complaint = spend(ledger=ledger, prices="m = {input = 1, output = 1}")
    assert (status, printed, complaint[:11]) == (1, "", "f:2: /data:")


def test_a_ledger_that_was_saved_again_gives_the_same_report(spend):
    resaved = [f"{json.dumps(json.loads(line))}\r\n".encode() for line in LEDGER]
    assert spend(ledger=["\ufeff".encode(), *resaved]) == spend()


def test_files_and_folders_are_added_up(spend, tmp_path):
    write_segments(tmp_path / "city" / ".sprawling" / "ledger", LEDGER[:2], LEDGER[2:3])
    result = spend("city", "f", "--format=json")
    assert columns(result, "calls", "usd_micros") == [(7, 3 * 1_234_567_890), (2, 0)]
    assert result[2] == "f: note: the same ledger as f, so it counts again\n"


@pytest.mark.parametrize(
    ("second", "third", "status", "saying"),
    [
        ([b"\n", LEDGER[3]], [], 1, "0002.jsonl:2: /seq: a line is missing"),
        ([LEDGER[2], b'{"v'], [LEDGER[3]], 1, "0002.jsonl:2: (line): an unfinished line"),
        ([LEDGER[2].rstrip()], [LEDGER[3], b'{"v'], 0, "0003.jsonl:2: note: a torn tail of 3"),
    ],
)
def test_a_fault_is_named_by_its_segment_and_its_line_there(
    spend, tmp_path, second, third, status, saying
):
    found, printed, complaint = spend(write_segments(tmp_path / "d", LEDGER[:2], second, third))
    assert (found, bool(printed)) == (status, not status)
    assert saying in complaint


def test_a_line_longer_than_a_segment_is_no_torn_tail(spend, monkeypatch):
    for module in (files, ledgers):
        monkeypatch.setattr(module, "LONGEST_PIECE", 1000)
    assert spend(ledger=[LEDGER[0], b"x" * 1000])[::2] == (
        1,
        "f:2: (line): over the limit of 1000 bytes\n",
    )


@pytest.mark.parametrize("options", [["."], ["absent"], ["--prices=absent"]])
def test_what_cannot_be_read_stops_the_report(spend, options):
    assert spend(*options)[:2] == (2, "")
