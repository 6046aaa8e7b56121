import pytest
from hypothesis import given
from hypothesis import strategies as st

import sprawl_wire as sw
from rules_support import STORED, attached, book_of, header, override, selected, tuned
from sprawl_wire import rules
from support import KEY, attach, invalid, refused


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
        ("yx", "zy", "a", "yz", False),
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


@pytest.mark.parametrize(
    ("pointer", "value", "field"),
    [
        ("/max_tokens", "canary", "value"),
        ("/max_tokens/a", "1", "pointer"),
        ("/model/a", "1", "pointer"),
        ("/messages/0/role", "system", "pointer"),
        ("/top_k/a", "1", "pointer"),
    ],
)
def test_an_override_that_would_fail_every_call_is_refused(pointer, value, field):
    generation = [{"model": "m", "settings": {"top_k": "4"}}]
    command = tuned(generation=generation, overrides=[{"pointer": pointer, "value": value}])
    with invalid(f"/tuning/overrides/0/{field}"):
        payload(command, ["m"])


def test_a_setting_that_the_presets_call_unsupported_needs_the_persons_word():
    def at_openai(**row):
        tuning = sw.EndpointTuning(generation=[{"model": "m", "settings": {"top_k": "4"}} | row])
        return payload(attach(base_url="api.openai.com", tuning=tuning), ["m"])

    with invalid("/tuning/generation/0/settings/top_k", "the preset table"):
        at_openai()
    assert at_openai(support={"top_k": "unknown"})["models"] == ["m"]


@pytest.mark.parametrize(
    ("served", "ceiling"),
    [
        ([rules.ProbedModel(id="gpt-4o", max_output_tokens=most) for most in (20_000, 9)], 20_000),
        ([rules.ProbedModel(id="gpt-4o")], 16_384),
        (["claude-sonnet"], 64_000),
    ],
)
def test_output_tokens_may_reach_the_first_known_ceiling(served, ceiling):
    def asking_for(tokens):
        model = getattr(served[0], "id", served[0])
        return payload(tuned(generation=[{"model": model, "output_tokens": tokens}]), served)

    assert asking_for(ceiling)["tuning"]["generation"][0]["output_tokens"] == ceiling
    with invalid("/tuning/generation/0/output_tokens", str(ceiling)):
        asking_for(ceiling + 1)


def test_a_key_that_a_provider_lists_reaches_no_ledger_and_fails_no_list():
    assert payload(attach(), ["m", f"canary {KEY}"])["models"] == ["m"]
    odd = rules.ProbedModel(
        id="n", context_tokens=9, input_price=KEY, input_modalities=[KEY], canonical={KEY: 1}
    )
    rows = [odd, rules.ProbedModel(id=KEY), rules.ProbedModel(id="m", input_price="3")]
    data = rules.probed_payload(rules.settle(attach(), rules.Book()), rows).value()
    probed = rules.EndpointProbed.model_validate(data)
    assert probed.models == ("m", "n")
    assert probed.facts == (rows[2], rules.ProbedModel(id="n", context_tokens=9))


def test_a_key_in_the_callers_account_of_a_probe_is_refused():
    endpoint = rules.settle(attach(), rules.Book())
    with invalid("/failed/subject", "looks like a key"):
        rules.probed_payload(endpoint, rules.ProbeFailure(code="E_PROVIDER", subject=KEY))
    with invalid("/reach", "looks like a key"):
        rules.probed_payload(endpoint, [], reach=sw.RawJson.of({f"canary {KEY}": KEY}))


def test_a_probes_record_has_what_it_was_given():
    endpoint, reach = rules.settle(attach(), rules.Book()), sw.RawJson.of({"tcp": True})
    failure = rules.ProbeFailure(code="E_PROVIDER", subject="HTTP 404")
    assert rules.probed_payload(endpoint, failure, reach=reach).value() == {
        "name": "house",
        "base_url": STORED["base_url"],
        "models": [],
        "facts": [],
        "reach": {"tcp": True},
        "failed": {"code": "E_PROVIDER", "subject": "HTTP 404"},
    }


def test_served_is_any_iterable_of_ids_and_its_own_exception_passes_through():
    def failing():
        yield "m"
        raise TimeoutError

    assert payload(attach(), {"b", "a"})["models"] == ["a", "b"]
    with pytest.raises(TimeoutError):
        payload(attach(), failing())
    with refused("", "a list"):
        payload(attach(), "canary")
    with refused("/1"):
        payload(attach(), ["canary", 7])
