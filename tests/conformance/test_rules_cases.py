import copy
import json
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sprawl_wire as sw
from sprawl_wire import rules
from sprawl_wire.testing import values
from support import all_text_of, exactly

ENDPOINT_ATTRIBUTES = [
    "label",
    "models_url",
    "call_url",
    "uses_proxy",
    "timeout_ms",
    "stream_idle_timeout_ms",
    "request_max_retries",
    "max_in_flight",
]


def book_of(ledger):
    return rules.Book.replay(map(json.dumps, ledger))


def settle_tuning(tuning):
    settled = rules.settle_tuning(sw.EndpointTuning.model_validate(tuning))
    assert rules.settle_tuning(settled) == settled
    return settled.model_dump()


def override_value(text):
    return {"value": rules.override_value(text)}


def apply_overrides(body, overrides):
    return {"body": rules.apply_overrides(body, map(sw.BodyOverride.model_validate, overrides))}


def normalise_url(base_url, face):
    base = rules.normalise_url(base_url, sw.DialectKind(face))
    assert rules.normalise_url(base.url, base.face) == base
    return {"url": base.url, "face": base.face, "local": base.local}


def settle(command, ledger, vault, body):
    endpoint = rules.settle(sw.decode_client(json.dumps({"command": command})), book_of(ledger))
    return {name: getattr(endpoint, name) for name in ENDPOINT_ATTRIBUTES} | {
        "headers": endpoint.headers(vault.__getitem__),
        "body": endpoint.body(body),
    }


def attached_payload(attach, served, ledger):
    command = sw.AttachEndpoint.model_validate(attach)
    return rules.attached_payload(command, served, book_of(ledger)).value()


def selected_payload(select, listed, ledger):
    row = listed and sw.FiguresAsked.model_validate(listed)
    command = sw.SelectModel.model_validate(select)
    return rules.selected_payload(command, book_of(ledger), listed=row).value()


def book_view(ledger):
    book = rules.Book()
    for record in ledger:
        before = book.view(), book.head
        try:
            book.apply(sw.EventRecord.model_validate(record))
        except sw.WireError:
            assert (book.view(), book.head) == before
            break
    replayed = book_of(ledger)
    assert (replayed.view(), replayed.head) == (book.view(), book.head)
    return book.view().model_dump()


def model_figures(query, ledger):
    answer = rules.answer_model_figures(sw.ModelFigures.model_validate(query), book_of(ledger))
    if isinstance(answer, sw.Unavailable):
        return {"unavailable": answer.reason.partition(":")[0]}
    return answer.model_dump()


RUNNERS = {
    runner.__name__: runner
    for runner in (
        settle_tuning,
        override_value,
        apply_overrides,
        rules.reads_as_credential,
        normalise_url,
        settle,
        attached_payload,
        selected_payload,
        book_view,
        model_figures,
    )
}


def private_texts(value, key=None):
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from private_texts(inner, "vault" if key == "vault" else inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from private_texts(inner, key)
    # Shorter ones, such as "https://", can stand in any advice.
    elif isinstance(value, str) and len(value) > 8:
        private = ("value", "secret", "reference", "auth", "base_url", "vault", "extra_headers")
        if key in private:
            yield value


def test_case(rules_case):
    given_input, expected = rules_case["input"], rules_case["expect"]
    arguments = copy.deepcopy(given_input)
    run = RUNNERS[rules_case["rule"]]
    if isinstance(expected, dict) and "refused" in expected:
        with pytest.raises(sw.WireError) as refused:
            run(**arguments)
        assert refused.value.code == expected["refused"]
        shown = all_text_of(refused.value)
        assert [text for text in private_texts(given_input) if text in shown] == []
    else:
        assert exactly(run(**arguments)) == exactly(expected)
    assert arguments == given_input


def test_json_text(json_texts_case):
    text = json_texts_case["text"]
    assert (rules.override_value(text) != text) == json_texts_case["parses"]


def by_value(value):
    """serde_json reads -0 as a float, and we as 0."""
    if isinstance(value, dict):
        return {key: by_value(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [by_value(inner) for inner in value]
    return 0 if isinstance(value, float) and value == 0 else value


PIECES = [*'[]{}",:.-+eE019 \t\n\\u\ufeff', "true", "null", "NaN", "d800", '"a"', "1e999", "9" * 20]
override_texts = st.one_of(
    st.text(),
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
    st.from_regex(r"-?[0-9]{1,25}(\.[0-9]{1,25})?([eE][-+]?[0-9]{1,3})?", fullmatch=True),
    values(sw.RawJson).map(lambda raw: raw.text),
    st.integers(120, 135).map(lambda depth: "[" * depth + "]" * depth),
    st.integers(120, 135).map(lambda depth: f'{{"a":{"[" * depth}{"]" * depth},"a":1}}'),
)


@settings(max_examples=3000)
@given(text=override_texts)
def test_override_texts_agree_with_serde(serde, text):
    theirs = json.loads(serde("value", json.dumps(text)))
    assert exactly(by_value(rules.override_value(text))) == exactly(by_value(theirs))


def test_the_presets_are_the_published_facts(shared):
    published = json.loads((shared / "data" / "presets.json").read_bytes())
    credential = published.pop("credential")
    assert json.loads(files(rules).joinpath("presets.json").read_bytes()) == published
    for shape in credential["shapes"]:
        key = shape["prefix"].ljust(shape["min_len"], "0")
        assert rules.reads_as_credential(key)
        assert not rules.reads_as_credential(key[:-1])
    for marker in credential["name_markers"]:
        assert rules.reads_as_credential(f"{marker}={'0123456789abcdef' * 2}")
