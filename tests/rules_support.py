"""Books, and strategies for what people type into an endpoint form."""

from hypothesis import strategies as st

import sprawl_wire as sw
from sprawl_wire import rules
from support import attach, event

STORED = {"name": "house", "base_url": "https://gw.example.test/v1", "dialect": "open_ai"}
PRICES = dict.fromkeys(["input_price", "output_price", "cache_read_price", "cache_write_price"], 0)
ACCOUNTS = [{"id": "a", "reference": "secret:pool/a"}, {"id": "b"}]


def attached(**data):
    return event("endpoint_attached", STORED | {"models": ["m"]} | data)


def selected(**data):
    usual = {"tag": "main", "endpoint": "house", "model": "m", "context_tokens": 0}
    return event("model_selected", usual | PRICES | data)


def book_of(*events):
    book = rules.Book(check_chain=False)
    for record in events:
        book.apply(record)
    return book


def read_response(face, data, piece_size=None):
    reader, size = rules.ResponseReader(face), piece_size or len(data) or 1
    for start in range(0, len(data), size):
        reader.feed(data[start : start + size])
    return reader.finish()


def tuned(**fields):
    return attach(tuning=sw.EndpointTuning(**fields))


def header(name, value):
    return sw.HeaderPair(name=name, value=value)


def override(pointer, value):
    return sw.BodyOverride(pointer=pointer, value=value)


def padded(texts):
    space = st.sampled_from(["", " ", "\u3000\t"])
    return st.tuples(space, st.sampled_from(texts), space).map("".join)


def rows(strategy):
    return st.lists(strategy, max_size=3)


figures = st.none() | st.integers(1, 2**64 - 1)
faces = st.sampled_from(sw.DialectKind)
tags = st.sampled_from(sw.ModelTag)
model_ids = st.sampled_from(["m", "local", "claude-sonnet", "claude-opus-4-1", "gpt-4o-mini"])

urls = st.tuples(
    st.sampled_from(["", " ", "http://", "HTTPS://"]),
    st.sampled_from(
        ["GW.example.test", "api.anthropic.com", "api.deepseek.com", "[::1]", "10.0.0.1"]
    ),
    st.sampled_from(["", ":+080"]),
    rows(st.sampled_from(["/", "/v1", "/messages", "/chat", "/completions", "/responses"])).map(
        "".join
    ),
    st.sampled_from(["", "?v=1", "#top", "?a#b"]),
).map("".join)

tunings = st.builds(
    sw.EndpointTuning,
    accounts=st.sampled_from([None, None, ACCOUNTS]),
    label=st.none() | padded(["", "House"]),
    timeout_ms=st.none() | st.integers(0, 3),
    request_max_retries=st.none() | st.integers(0, 3),
    stream_idle_timeout_ms=st.none() | st.integers(0, 3),
    headers=rows(st.builds(header, padded(["X-Team", "x-a"]), padded(["", "blue", "secret:a/b"]))),
    overrides=rows(st.builds(override, padded(["/t", "/a/b"]), padded(["", "0.20", "high"]))),
    proxying=st.none() | st.sampled_from(sw.Proxying),
    max_in_flight=st.none() | st.integers(0, 256),
    account_retries=st.none() | st.sampled_from(sw.AccountRetries),
    generation=st.sampled_from([[], [{"model": "m", "settings": {"top_p": "0.90"}}]]),
)


def any_json(keys):
    """What Python's own parser can give, NaN and lone surrogates included, under these keys."""
    texts = st.sampled_from(["", " 7", "text", "\ud800"])
    scalars = st.none() | st.booleans() | st.integers(-1, 2**65) | st.floats() | texts
    return st.recursive(
        scalars,
        lambda inner: rows(inner) | st.dictionaries(st.sampled_from(keys), inner, max_size=3),
        max_leaves=5,
    )
