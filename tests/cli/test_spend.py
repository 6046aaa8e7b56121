import csv
import gzip
import io
import json
import random
import sys
from collections import Counter
from datetime import UTC, datetime
from fractions import Fraction
from itertools import count

import pytest
from ledger_support import attach, call, lines, note, reply, tokens, write_segments

from sprawl_wire.cli import command, files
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
    ]


def test_prices_of_0_make_a_model_free(spend):
    prices = "m = {input = 0, output = 0}"
    assert columns(spend("--format=json", prices=prices), "unpriced_calls") == [(1,), (0,)]


@pytest.mark.parametrize("form", ["text", "json", "csv"])
def test_notes_name_the_unpriced_models_and_the_prices_that_applied_to_no_call(spend, form):
    models = [*"abcdefghijkl", "l", "used"]
    events = [event for model in models for event in (call(model), reply(None, tokens(1)))]
    prices = "\n".join(f"{name} = {{input = 1, output = 1}}" for name in ("used", "usde", "billed"))
    ledger = lines(*events, call("billed"), reply(1, tokens(1)))
    assert spend("--format", form, ledger=ledger, prices=prices)[2].splitlines() == [
        "note: 13 of 15 calls are unpriced. Their models: l, a, b, c, d, e, f, g, h, i and 2 more",
        "note: these prices applied to no call: billed, usde",
    ]
    assert spend("--format", form, ledger=lines(reply(1)))[2] == ""


def test_each_row_and_the_total_are_rounded_once_and_a_half_goes_to_the_even(spend):
    replies = [reply(None, tokens(1), who=who) for who in "abbbcd"]
    result = spend("--by=who", ledger=lines(call(), *replies), prices="m = {input=0.5, output=0}")
    costs = [row.split()[-2] for row in result[1].splitlines()[1:]]
    assert costs == [f"$0.00000{micros}" for micros in (0, 2, 0, 0, 3)]


def ms(moment):
    return int(datetime.fromisoformat(moment).timestamp()) * 1000


def test_a_months_report_equals_a_sum_in_exact_fractions(spend):
    rng, micros = random.Random(16), Counter()
    written = {"house": ["0.0833333333333", "2.01"], "annex": ["0.02", "1e-7"]}
    events = [attach(), attach(name="annex")]
    for _ in range(300):
        name, t = (
            rng.choice(list(written)),
            rng.randrange(ms("2026-11-20T00Z"), ms("2027-01-09T00Z")),
        )
        used = tokens(rng.randrange(10**7), rng.randrange(999))
        events += [
            call(provider_account={"provider": name, "account": "a"}),
            reply(None, used, t=t),
        ]
        if (day := datetime.fromtimestamp(t // 1000, UTC)).month == 12:
            price = written[name if day.day >= 15 else "house"]
            micros[name] += used["input_tokens"] * Fraction(price[0])
            micros[name] += used["output_tokens"] * Fraction(price[1])
    prices = "[[m]]\ninput = {}\noutput = {}\n[[m]]\ninput = {}\noutput = {}\n"
    prices = prices.format(*written["house"], *written["annex"])
    options = "--since=2026-12", "--until=2026-12", "--by=endpoint,model", "--format=json"
    prices += "endpoint = 'annex'\nsince = 2026-12-15"
    result = spend(*options, ledger=lines(*events), prices=prices)
    assert columns(result, "endpoint", "usd_micros") == [
        (name, round(micros[name])) for name in ("annex", "house")
    ]


NEW_YEAR = ms("2027-01-01T00:00Z")


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ("--by=month", [("2026-12", 1), ("2027-01", 6), (None, 8)]),
        ("--by=day --until=2026-12", [("2026-12-31", 1)]),
        ("--by=day --since=2027-01-01 --until=2027-01", [("2027-01-01", 6)]),
        ("--by=day --since=2027-01-02", [(None, 8)]),
        ("--by=day --until=9999-12-31 --tz=Asia/Tokyo", [("2027-01-01", 7)]),
        ("--by=month --until=2026-12-31 --tz=America/Los_Angeles", [("2026-12", 3)]),
    ],
)
def test_days_and_months_are_those_of_the_zone(spend, options, rows):
    moments = NEW_YEAR - 1, NEW_YEAR, ms("2027-01-01T00:00-08:00"), 2**64 - 1
    ledger = lines(*(reply(2**n, t=t) for n, t in enumerate(moments)))
    result = spend("--format=json", *options.split(), ledger=ledger)
    assert columns(result, options.split()[0].removeprefix("--by="), "usd_micros") == rows


@pytest.mark.parametrize(
    "options",
    [
        *(f"--since={text}" for text in ("", "2026", "2026-13", "20261231", "2026-W01-1")),
        *(f"--until={text}" for text in ("2027-02-29", "2026-12-1", "2026-12-31T00")),
        *(f"--tz={zone}" for zone in ("", "Mars/Olympus", "Europe", "../x", "+01:00")),
        "--since=2027-01 --until=2026-12-31",
    ],
)
def test_a_bad_period_or_zone_is_named(spend, options):
    status, printed, complaint = spend(*options.split())
    assert (status, printed) == (2, "")
    assert options.rpartition("=")[2] in complaint


def test_the_whole_ledger_is_checked_whatever_the_period(spend):
    assert spend("--until=1970-01-01", ledger=[*LEDGER, LEDGER[0]])[:2] == (1, "")


def test_the_text_report_says_what_is_estimated_and_shows_no_url(spend):
    genai_prices = pytest.importorskip("genai_prices")
    at_openai = attach(base_url="https://api.openai.com/v1", models=["gpt-4o"])
    ledger = lines(at_openai, call("gpt-4o"), reply(7), reply(None, tokens(2000), t=NEW_YEAR))
    status, printed, notes = spend("--published-prices", ledger=ledger)
    assert (status, notes, "openai.com" in printed) == (0, "", False)
    assert "$0.005007" in printed  # OpenAI's price is $2.50 a million.
    assert printed.endswith(f"genai-prices {genai_prices.__version__}: 1 of 2 calls, $0.005000\n")


def test_published_prices_need_the_extra(spend, monkeypatch):
    monkeypatch.setitem(sys.modules, "genai_prices", None)
    status, printed, complaint = spend("--published-prices")
    assert (status, printed, "sprawl-wire[prices]" in complaint) == (2, "", True)


@pytest.mark.parametrize(
    ("terminal", "seconds_a_look", "shown"), [(True, 2, True), (True, 0, False), (False, 2, False)]
)
def test_a_long_read_shows_progress_on_a_terminal(
    spend, monkeypatch, terminal, seconds_a_look, shown
):
    monkeypatch.setattr(command, "monotonic", count(0, seconds_a_look).__next__)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    progress = "2 lines read\r" + " " * 12 + "\r"
    assert spend(ledger=lines(call(), reply(1)))[2] == (progress if shown else "")


def test_every_key(spend):
    keys = ["day", "kind", "who", "run", "account", "endpoint", "model"]
    assert columns(spend("--format=json", "--by=day", "--by", ", ".join(keys[1:])), *keys)[1:] == [
        (day, "model_returned", "city", RUN, None, "house", "m")
        for day in ("1970-01-01", "1970-01-02", None)
    ]
    with pytest.raises(SystemExit, match="2"):
        spend("--by=base_url")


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
        ("[m]\ninput = 1", '"m" on /output: missing'),
        ("[m]\ninput = 2,5", "not TOML"),
        ("# caf\udce9", "UTF-8"),
    ],
    ids=lambda text: ascii(text[-20:]),
)
def test_a_bad_prices_file_is_named(spend, prices, saying):
    status, printed, complaint = spend(prices=prices)
    assert (status, printed, complaint[:16]) == (2, "", "sprawl-wire: p: ")
    assert saying in complaint


def test_a_ledger_that_was_saved_again_gives_the_same_report(spend):
    resaved = [f"{json.dumps(json.loads(line))}\r\n".encode() for line in LEDGER]
    assert spend(ledger=["\ufeff".encode(), *resaved]) == spend()


def test_files_and_folders_are_added_up(spend, tmp_path):
    other = lines(note(), call(), reply(5))
    write_segments(tmp_path / "city" / ".sprawling" / "ledger", other[:2], other[2:])
    result = spend("city", "--format=json")
    assert columns(result, "calls", "usd_micros") == [(4, 1_234_567_895), (1, 0)]


@pytest.mark.parametrize("other", [LEDGER, LEDGER[:3], lines(attach(), reply(1))])
def test_a_copy_or_a_fork_of_a_ledger_is_not_counted_again(spend, tmp_path, other):
    (tmp_path / "backup").write_bytes(b"".join(other))
    status, printed, complaint = spend("backup")
    assert (status, printed, "f and backup are copies" in complaint) == (2, "", True)


FIRST, LAST = (f"ledger-{seq:020}.jsonl" for seq in (0, 2))
PARTS = {FIRST: b"".join(LEDGER[:2]), LAST: b"".join(LEDGER[2:])}
ZIPPED = gzip.compress(PARTS[LAST], 0)  # Not compressed, so that a record in it can be damaged.


@pytest.mark.parametrize(
    ("last", "status", "named"),
    [
        ({f"{LAST}.gz": ZIPPED, "ledger-notes.txt": b""}, 0, None),
        ({LAST: PARTS[LAST], f"{LAST}.gz": b""}, 0, f"{LAST}.gz"),
        ({f".sprawling/ledger/{LAST}": PARTS[LAST], LAST: b""}, 2, "d"),
        ({LAST: PARTS[LAST], f"{LAST[:-6]} (1).jsonl": b""}, 0, f"{LAST[:-6]} (1).jsonl"),
        ({f"{LAST[:-6]} (1).jsonl": PARTS[LAST]}, 2, f"{LAST[:-6]} (1).jsonl"),
        *(
            ({f"{LAST}.gz": damaged}, 2, f"{LAST}.gz")
            for damaged in (
                b"",
                ZIPPED[:-1],
                ZIPPED[:99],
                ZIPPED.replace(b"seq", b"set"),
                PARTS[LAST],
            )
        ),
    ],
)
def test_no_file_that_may_be_a_segment_is_passed_over(spend, capsys, tmp_path, last, status, named):
    for name, data in ({FIRST: PARTS[FIRST]} | last).items():
        (path := tmp_path / "d" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    found, printed, complaint = cli(capsys, "spend", "d")
    assert (found, printed) == (status, "" if status else spend()[1])
    assert f"{named}: " in complaint if named else "ledger-" not in complaint


@pytest.mark.parametrize(
    ("second", "third", "status", "saying"),
    [
        ([b"\n", LEDGER[3]], [], 1, "0002.jsonl:2: /seq: a line is missing"),
        ([LEDGER[2], b'{"v'], [LEDGER[3]], 1, "0002.jsonl:2: (line): an unfinished line"),
        ([LEDGER[2].rstrip()], [LEDGER[3], b'{"v'], 0, "0003.jsonl:2: note: a torn tail of 3"),
    ],
)
def test_a_fault_is_named_by_its_segment_and_its_line_there(
    capsys, tmp_path, second, third, status, saying
):
    folder = write_segments(tmp_path / "d", LEDGER[:2], second, third)
    found, printed, complaint = cli(capsys, "spend", folder)
    assert (found, bool(printed)) == (status, not status)
    assert saying in complaint


def test_a_line_longer_than_a_segment_is_no_torn_tail(spend, monkeypatch):
    monkeypatch.setattr(files, "LONGEST_PIECE", 1000)
    assert spend(ledger=[LEDGER[0], b'{"v":"' + b"x" * 994])[::2] == (
        1,
        "f:2: (line): over the limit of 1000 bytes\n",
    )


@pytest.mark.parametrize("options", [["."], ["absent"], ["--prices=absent"]])
def test_what_cannot_be_read_stops_the_report(spend, options):
    assert spend(*options)[:2] == (2, "")
