import pytest
from hypothesis import given
from hypothesis import strategies as st

import sprawl_wire as sw
from rules_support import any_json
from sprawl_wire import rules
from support import attach, refused


def model_list(base_url="h.test"):
    return rules.ModelList(rules.settle(attach(base_url=base_url), rules.Book()))


def read(**row):
    models = model_list()
    models.add([{"id": "m"} | row])
    return models.rows[0]


def page(last_id, *rows):
    return {"data": list(rows), "has_more": True, "last_id": last_id}


@pytest.mark.parametrize(
    ("row", "window"),
    [
        ({"context_length": " +007 "}, 7),
        ({"context_length": 2**64 - 1}, 2**64 - 1),
        ({"context_length": 0, "context_window": 9, "max_model_len": 9}, None),
        ({"max_input_tokens": 5, "top_provider": {"context_length": 9}}, 5),
        ({"top_provider": None, "limits": {"max_context_tokens": 9}}, 9),
        ({"max_model_len": 2, "architecture": {"max_context_length": 9}}, 9),
        ({"max_model_len": 2, "meta": {"n_ctx": 1}}, 2),
        ({"meta": {"n_ctx": 1, "n_ctx_train": 8}}, 1),
        *[
            ({"context_length": odd, "context_window": 7}, 7)
            for odd in (True, -1, 8.0, 2**64, "1_0", "\u0668", "9" * 5000, [8], float("nan"))
        ],
    ],
)
def test_the_window(row, window):
    assert read(**row).context_tokens == window


@pytest.mark.parametrize(
    "key", ["max_completion_tokens", "max_output_tokens", "max_response_tokens", "max_tokens"]
)
def test_the_ceiling(key):
    assert read(top_provider={key: 9}).max_output_tokens == 9


@pytest.mark.parametrize(
    ("row", "price"),
    [
        ({"input_price": " 3 ", "prompt": "4"}, "3"),
        ({"input_price": " ", "pricing": {"input_price": "1", "prompt": 0}}, "0"),
        ({"pricing": {"prompt": 0.25}}, "0.25"),
        ({"prompt": None, "pricing": {"prompt": "1"}}, None),
        *[({"prompt": odd}, None) for odd in (True, float("inf"), 10**400, "\ud800", {})],
    ],
)
def test_a_price_is_text(row, price):
    assert read(**row).input_price == price


def test_modalities_and_the_output_price_come_from_the_first_place_that_has_them():
    inner = {"architecture": {"input_modalities": ["image"]}, "pricing": {"completion": "6"}}
    own = read(input_modalities=["text"], output_price="5", **inner)
    assert (own.input_modalities, own.output_price) == (("text",), "5")
    assert read(**inner).input_modalities == ("image",)


def test_anthropics_image_capability_counts_if_no_modality_is_listed():
    sees, blind = ({"image_input": {"supported": value}} for value in (True, "true"))
    assert read(capabilities=sees).input_modalities == ("image", "text")
    assert read(capabilities=blind).input_modalities == ()
    assert read(capabilities=sees, input_modalities=["text"]).input_modalities == ("text",)


def test_openais_form_of_a_row_states_no_fact():
    assert read(object="model", created=1, owned_by="me") == rules.ProbedModel(id="m")


def test_the_other_facts():
    row = read(
        input_modalities=[3],
        modalities={"input": [" Text", "IMAGE", "text", "\ud800"]},
        pricing={"completion": "6"},
        hugging_face_id=" Org/M ",
    )
    assert (row.input_modalities, row.output_price) == (("image", "text"), "6")
    assert row.canonical.value() == "Org/M"
    assert read(id="\ud800", name="n", hugging_face_id=" ") == rules.ProbedModel(id="n")


def test_pages_are_followed_and_the_first_row_of_an_id_stays():
    models = model_list("h.test/v1?v=2#top")
    assert models.url == "https://h.test/v1/models?v=2"
    models.add(page("a/b&c é", {"id": "b", "max_tokens": 1}))
    assert models.url == "https://h.test/v1/models?v=2&limit=1000&after_id=a%2Fb%26c%20%C3%A9"
    models.add({"data": [{"id": "b", "max_tokens": 2}, {"id": "a"}], "has_more": 1, "last_id": "a"})
    assert models.url is None
    assert [(row.id, row.max_output_tokens) for row in models.rows] == [("a", None), ("b", 1)]
    with refused("", "whole", "E_INVALID_ARGS"):
        models.add([])


@pytest.mark.parametrize(
    ("answer", "path"),
    [
        (None, ""),
        ("<html>canary", ""),
        ({"error": "canary"}, ""),
        ({"data": [{"id": "canary"}, {"id": 7}]}, "/data/1"),
        (["canary"], "/0"),
        (page("canary", {"id": "n"}), "/last_id"),
    ],
)
def test_a_bad_page_is_refused_and_changes_nothing(answer, path):
    models = model_list()
    models.add(page("canary", {"id": "m"}))
    assert models.url == "https://h.test/v1/models?limit=1000&after_id=canary"
    before = models.url, models.rows
    with refused(path, code="E_PROVIDER"):
        models.add(answer)
    assert (models.url, models.rows) == before


@pytest.mark.parametrize("last_id", [None, 7, "\ud800"])
def test_a_page_that_names_no_next_one_is_the_last(last_id):
    models = model_list()
    models.add(page(last_id))
    assert models.url is None


def test_the_sixteenth_page_must_be_the_last():
    models = model_list()
    for number in range(15):
        models.add(page(str(number)))
    with refused("/has_more", "16 pages", "E_PROVIDER"):
        models.add(page("more"))
    models.add([{"id": "m"}])
    assert models.url is None


KEYS = """name context_length max_tokens max_model_len meta n_ctx top_provider limits architecture
    input_modalities modalities input pricing prompt output_price hugging_face_id"""


@given(st.dictionaries(st.sampled_from(KEYS.split()), any_json(KEYS.split())))
def test_no_odd_fact_fails_a_list_or_its_record(facts):
    endpoint = rules.settle(attach(), rules.Book())
    payload = rules.probed_payload(endpoint, [read(**facts)])
    event = rules.next_event(None, sw.EventKind.ENDPOINT_PROBED, payload, t=0)
    assert rules.read_payload(event).facts == (read(**facts),)
