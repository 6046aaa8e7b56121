import pytest
from hypothesis import given
from hypothesis import strategies as st

import sprawl_wire as sw
from rules_support import STORED, attached, book_of, header, override, selected, tuned
from sprawl_wire import rules
from support import attach, invalid


def payload(command, served, *events):
    return rules.attached_payload(command, served, book_of(*events)).value()


def test_the_payload_leaves_out_what_is_not_set():
    assert payload(tuned(label=" ", timeout_ms=0, proxying="except_local"), []) == STORED | {
        "connection_kind": "openai_compat",
        "models": [],
        "probed": True,
    }


def test_the_payload_holds_rows_as_pairs_of_text():
    tuning = sw.EndpointTuning(
        request_max_retries=0,
        headers=[header("X-A", "b")],
        overrides=[override("/t", "0.20")],
        proxying="never",
    )
    data = payload(attach(dialect="anthropic", secret="secret:a/b", tuning=tuning), ["m"])
    assert (data["auth"], data["auth_header"]) == ("secret:a/b", "x-api-key")
    assert data["tuning"] == {
        "request_max_retries": 0,
        "extra_headers": [["X-A", "b"]],
        "overrides": [["/t", "0.20"]],
        "proxying": "never",
    }


@pytest.mark.parametrize(
    ("admit", "named", "served", "models", "probed"),
    [
        ("", "", "cabb", "abc", True),
        ("cx", "a", "cba", "ac", True),
        ("b", "zyz", "ba", "bzy", False),
        ("nm", "mk", None, "nmk", False),
        ("m", "", None, "m", True),
    ],
)
def test_which_models_are_admitted(admit, named, served, models, probed):
    data = payload(attach(admit=[*admit], named=[*named]), served and [*served], attached())
    assert (data["models"], data["probed"]) == ([*models], probed)


@given(
    st.lists(st.sampled_from("abc")),
    st.lists(st.sampled_from("bcd"), min_size=1),
    st.lists(st.sampled_from("abd")),
)
def test_each_named_model_is_admitted_once(admit, named, served):
    data = payload(attach(admit=admit, named=named), served)
    assert sorted(data["models"]) == sorted({*named} | {*admit} & {*served})
    assert data["probed"] == ({*named} <= {*served})


def test_an_attach_that_leaves_no_model_or_drops_a_chosen_one_is_refused():
    with invalid("/admit", "none of these"):
        payload(attach(admit=["x"]), ["m"])
    with invalid("/admit", "could not be read"):
        payload(attach(), None)
    with invalid("/admit", "chosen as main"):
        payload(attach(), ["n"], attached(), selected())
    assert payload(attach(), ["n"], selected(endpoint="other"))["models"] == ["n"]


@pytest.mark.parametrize(
    ("row", "path"),
    [
        ({"model": "x"}, "model"),
        ({"model": "m"}, "model"),
        ({"settings": {"temperature": "true"}}, "settings/temperature"),
        ({"settings": {"top_p": "NaN"}}, "settings/top_p"),
        ({"settings": {"top_k": "1.0"}}, "settings/top_k"),
        ({"settings": {"top_k": "-1"}}, "settings/top_k"),
        ({"settings": {"top_p": "1"}, "support": {"top_p": "unsupported"}}, "settings/top_p"),
    ],
)
def test_a_generation_row_is_refused(row, path):
    good = {"model": "m", "settings": {"temperature": "-1e-1", "top_k": "0"}}
    with invalid(f"/tuning/generation/1/{path}"):
        payload(tuned(generation=[good, {"model": "n"} | row]), ["m", "n"])
