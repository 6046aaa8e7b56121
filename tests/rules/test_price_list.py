import decimal
import pickle
import subprocess
import sys
from datetime import UTC, datetime
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ledger_support import tokens

from sprawl_wire import rules
from support import RUN, invalid

MILLION = tokens(10**6)
MID_DECEMBER = 1_797_292_800_000  # 2026-12-15T00:00:00Z


def spend(model="m", usage=MILLION, t=MID_DECEMBER, **fields):
    place = {"seq": 0, "t": t, "run": RUN, "who": "city", "kind": "model_returned"}
    return rules.Spend(model=model, usage=usage, **place | fields)


@settings(max_examples=60, derandomize=True)
@given(*[st.lists(st.integers(0, most), min_size=4, max_size=4) for most in (2**64 - 1, 10**36)])
def test_a_cost_is_four_exact_shares_whatever_the_decimal_context(counts, digits):
    whole, output, read, written = counts
    text = "[m]\ninput = {}e-30\noutput = {}e-30\ncache_read = {}e-30\ncache_write = {}e-30"
    usage = tokens(whole, output, cache_read_tokens=read, cache_write_tokens=written)
    with decimal.localcontext(prec=1, traps=[decimal.Inexact, decimal.Rounded]):
        prices = rules.PriceList.from_toml(text.format(*digits))
        cost, billed = prices.cost(spend(usage=usage)), prices.cost(spend(billed=whole))
    shares = max(whole - read - written, 0), output, read, written
    assert Fraction(cost) * 10**36 == sum(n * p for n, p in zip(shares, digits, strict=True))
    assert Fraction(billed) * 10**6 == whole


def test_the_bill_comes_first_and_a_table_needs_its_model_and_a_usage():
    prices = rules.PriceList.from_toml(
        "\ufeffm = {input = 2, output = 0}\r\nfree = {input = 0, output = 0}"
    )
    calls = [spend(billed=0), spend(), spend("free"), spend("M"), spend(None), spend(usage=None)]
    assert list(map(prices.cost, calls)) == [0, 2, 0, None, None, None]
    assert list(map(rules.PriceList().cost, calls)) == [0, *[None] * 5]
    assert [prices.cost_and_source(call)[1] for call in calls[:4]] == [
        "ledger",
        "table",
        "table",
        None,
    ]
    assert pickle.loads(pickle.dumps(prices)).cost(spend()) == 2


TABLES = """m = [
    {input = 4, output = 0, since = 2026-12-15T00:00:00-01:00},
    {input = 3, output = 0, since = 2026-12-15T00:00:00.0005},
    {input = 1, output = 0},
    {input = 2, output = 0, since = 2026-12-15},
    {input = 9, output = 0, since = 2026-12-15, endpoint = "relay"},
]"""


@pytest.mark.parametrize(
    ("ms_later", "elsewhere", "at_the_relay"),
    [(-1, 1, 1), (0, 2, 9), (1, 3, 9), (3_599_999, 3, 9), (3_600_000, 4, 9), (2**63, 4, 9)],
)
def test_an_endpoints_table_wins_and_then_the_latest_that_has_begun(
    ms_later, elsewhere, at_the_relay
):
    calls = [spend(t=MID_DECEMBER + ms_later, endpoint=name) for name in (None, "house", "relay")]
    costs = list(map(rules.PriceList.from_toml(TABLES).cost, calls))
    assert costs == [elsewhere, elsewhere, at_the_relay]


@pytest.mark.parametrize(
    ("table", "path", "saying"),
    [
        *[
            (f"{{output = 1, input = {price}}}", "/input", saying)
            for prices, saying in [
                (["-0.5", "1_000_000.000001", "1e999999999"], "from 0 to 1,000,000"),
                (["nan", "inf", "true", '"canary"', f"1e{'9' * 30}"], "finite number"),
                ([f"1.{'0' * 30}1", "1e-999999999"], "30 decimal places"),
            ]
            for price in prices
        ],
        ("{input = 1}", "/output", "missing"),
        ("{input = 1, output = 1, cache = 'canary'}", "/cache", "unknown key"),
        ("{input = 1, output = 1, since = 09:30:00}", "/since", "a date"),
        ("[{input = 1, output = 1, endpoint = 1}]", "/0/endpoint", "a name"),
        ("[{input = 1, output = 1}, {input = 2, output = 2}]", "/1", "same endpoint"),
        ("[]", "", "a table"),
        ("[1]", "/0", "a table"),
    ],
    ids=lambda text: text[-25:],
)
def test_a_bad_table_is_named_by_its_model_and_key(table, path, saying):
    for text in (saying, '"acme/m"'):
        with invalid(path, text):
            rules.PriceList.from_toml(f'"acme/m" = {table}')


@pytest.mark.parametrize(
    ("text", "path", "saying"),
    [
        ("[gpt-4.1]\ninput = 1\noutput = 1", "/1", "in quotes"),
        ("m = canary", "", "not TOML"),
        ("m = " + "[" * 5000, "", "too deep"),
    ],
    ids=["a bare dot", "not TOML", "too deep"],
)
def test_a_file_that_holds_no_tables_says_how_to_write_one(text, path, saying):
    with invalid(path, saying):
        rules.PriceList.from_toml(text)


OPENAI = "https://api.openai.com/v1"


@pytest.fixture
def published():
    pytest.importorskip("genai_prices")
    return rules.PriceList.from_toml("gpt-4o-mini = {input = 7, output = 0}", published=True)


@pytest.mark.parametrize(
    ("url", "model"),
    [
        (OPENAI, "gpt-4o"),
        ("https://api.groq.com:443/openai/v1", "llama-3.3-70b-versatile"),
        ("https://api.anthropic.com/v1", "claude-sonnet-4-5"),
        ("https://api.moonshot.ai/v1", "moonshot-v1-8k"),  # Its pattern stops short of this host.
    ],
)
@pytest.mark.parametrize("whole", [500, 10**6])
def test_a_published_price_is_the_packages(published, url, model, whole):
    genai_prices = sys.modules["genai_prices"]
    cached = {"cache_read_tokens": 600, "cache_write_tokens": 300}
    expected = genai_prices.calc_price(
        genai_prices.Usage(input_tokens=max(whole, 900), output_tokens=77, **cached),
        model,
        provider_api_url=url,
        genai_request_timestamp=datetime(2026, 12, 15, tzinfo=UTC),
    )
    call = spend(model, tokens(whole, 77, **cached), base_url=url)
    assert published.cost(call) == expected.total_price > 0
    assert rules.PriceList().cost(call) is None


def test_a_bill_and_a_table_come_before_a_published_price(published):
    assert published.cost(spend("gpt-4o", base_url=OPENAI, billed=10**6)) == 1
    assert published.cost(spend("gpt-4o-mini", base_url=OPENAI)) == 7


@pytest.mark.parametrize(
    "fields",
    [
        {"base_url": None},
        {"base_url": "https://gw.example.test/v1"},
        {"base_url": "https://api.openai.com.relay.test/v1"},
        {"base_url": "https://api.openai.com:x@relay.test/v1"},
        {"model": "no-such-model"},
        {"t": 2**64 - 1},
    ],
    ids=str,
)
def test_no_published_price_is_guessed(published, fields):
    known = {"model": "gpt-4o", "base_url": OPENAI}
    assert [published.cost(spend(**known | fields)) for _ in range(2)] == [None, None]
    assert published.cost(spend(**known)) > 0


def test_the_package_is_imported_only_when_it_is_asked_for(monkeypatch):
    program = "import sys, sprawl_wire.cli; sprawl_wire.rules.PriceList(); print(*sys.modules)"
    assert b"genai_prices" not in subprocess.check_output([sys.executable, "-c", program])
    monkeypatch.setitem(sys.modules, "genai_prices", None)
    with pytest.raises(ImportError, match=r"sprawl-wire\[prices\]"):
        rules.PriceList(published=True)
