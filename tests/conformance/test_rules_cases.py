import json
from importlib.resources import files

from hypothesis import given, settings
from hypothesis import strategies as st

import sprawl_wire as sw
from conformance.rule_runners import check
from sprawl_wire import rules
from sprawl_wire.testing import values
from support import exactly


def test_rules(rules_case):
    check(rules_case)


def test_setup(setup_case):
    check(setup_case)


def test_keys(keys_case):
    check(keys_case)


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


def with_only_the_keys_of(model, value):
    if isinstance(model, dict):
        return {key: with_only_the_keys_of(model[key], value[key]) for key in model}
    if isinstance(model, list):
        return [with_only_the_keys_of(*pair) for pair in zip(model, value, strict=True)]
    return value


def test_the_presets_are_the_published_facts(shared):
    published = json.loads((shared / "data" / "presets.json").read_bytes())
    credential = published.pop("credential")
    ours = json.loads(files("sprawl_wire.rules.providers").joinpath("presets.json").read_bytes())
    assert with_only_the_keys_of(published, ours) == published
    assert (
        rules.answer_known_hosts(presets=rules.Presets.of(published)) == rules.answer_known_hosts()
    )
    for shape in credential["shapes"]:
        key = shape["prefix"].ljust(shape["min_len"], "0")
        assert rules.reads_as_credential(key)
        assert not rules.reads_as_credential(key[:-1])
    for marker in credential["name_markers"]:
        assert rules.reads_as_credential(f"{marker}={'0123456789abcdef' * 2}")
