import copy
import json
from functools import reduce

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import sprawl_wire as sw
from rules_support import override
from sprawl_wire import rules
from sprawl_wire.testing import values
from support import exactly, invalid, nested


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (" 0.2 ", 0.2),
        ('"0.2"', "0.2"),
        ("-0", 0),
        (str(2**64), float(2**64)),
        ('{"a":1,"a":2}', {"a": 2}),
        (json.dumps(nested(127)), nested(127)),
        (json.dumps([[], nested(126)]), [[], nested(126)]),
        (json.dumps(["[" * 200 + '\\"']), ["[" * 200 + '\\"']),
    ],
    ids=lambda value: str(value)[:10],
)
def test_text_that_parses_is_its_json(text, value):
    assert exactly(rules.override_value(text)) == exactly(value)


@pytest.mark.parametrize(
    "text",
    [
        " high ",
        "",
        "NaN",
        "1e999",
        "\ufeff1",
        '"\\ud800"',
        json.dumps(nested(128)),
        f'{{"a":{nested(127)},"a":1}}',
    ],
    ids=lambda text: text[:10],
)
def test_other_text_is_itself(text):
    assert rules.override_value(text) == text


def test_pointers_are_plain_keys_and_later_rows_win():
    rows = [override("a//0/~1/", "1"), override("/b/-", "x"), override("/b/-", "[]")]
    assert rules.apply_overrides({"b": {"kept": 1}}, rows) == {
        "a": {"0": {"~1": 1}},
        "b": {"kept": 1, "-": []},
    }


@pytest.mark.parametrize("pointer", ["", "//", "/null/a", "/list/0", "/text/a"])
def test_a_pointer_that_leads_nowhere_is_refused(pointer):
    with invalid("/overrides/0/pointer"):
        rules.apply_overrides(
            {"null": None, "list": [], "text": "canary"}, [override(pointer, "canary")]
        )


def test_results_share_nothing_that_an_override_made():
    rows = [override("/a/stop", "[]")]
    rules.apply_overrides({}, rows)["a"]["stop"].append("x")
    assert rules.apply_overrides({}, rows) == {"a": {"stop": []}}


@given(st.lists(st.sampled_from("ab"), min_size=1, max_size=4), values(sw.RawJson))
def test_the_value_arrives_and_the_callers_body_is_left_alone(keys, raw):
    body = {"a": {"a": {}, "kept": 1}, "kept": 2}
    before = copy.deepcopy(body)
    found = result = rules.apply_overrides(body, [override("/".join(keys), raw.text)])
    for key in keys:
        found = found[key]
    assert sw.RawJson.of(found) == raw
    assert (body, result["kept"]) == (before, 2)


pointers = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map("/".join)


@given(st.lists(st.builds(override, pointers, st.sampled_from(["{}", '{"a":{}}'])), max_size=8))
@example([override("/a/b", "1"), override("/a", "2"), override("/c/d", "3")])
def test_rows_apply_as_if_one_at_a_time(rows):
    body = {"a": {"b": {}}}
    expected = copy.deepcopy(body)
    for row in rows:
        *way, last = row.pointer.strip("/").split("/")
        reduce(lambda holder, key: holder.setdefault(key, {}), way, expected)[last] = json.loads(
            row.value
        )
    assert rules.apply_overrides(body, rows) == expected
    assert body == {"a": {"b": {}}}


def test_a_subclass_of_str_is_read_as_its_text():
    class Typed(str):
        pass

    assert rules.override_value(Typed("0.2")) == 0.2
