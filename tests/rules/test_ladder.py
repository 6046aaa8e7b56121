import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sprawl_wire as sw
from rules_support import PRICES, attached, book_of, faces, figures, model_ids, selected, tags, urls
from sprawl_wire import rules
from support import KEY, attach, event, invalid, select


def answer(rows, book=None, url="relay.test", face="anthropic", **options):
    query = sw.ModelFigures(endpoint="house", base_url=url, face=face, models=rows)
    return rules.answer_model_figures(query, book or rules.Book(), **options)


def brief(line):
    return [*(f and tuple(dict(f).values()) for f in (line.window, line.ceiling)), line.input]


@pytest.mark.parametrize(
    ("model", "url", "expected"),
    [
        ("m", "relay.test", [None, (8192, "policy"), "text"]),
        ("m", "relay.test/responses", [None, (), "text"]),
        ("gpt-4o-mini", "relay.test", [(128_000, "preset"), (16_384, "preset"), "text_image"]),
        ("gpt-4o-mini", "relay.test/responses", [(128_000, "preset"), (), "text_image"]),
        ("gpt-4o-mini", "api.x.ai", [(128_000, "preset"), (16_384, "preset"), "text_image"]),
        ("GPT-4o-mini", "relay.test", [None, (8192, "policy"), "text"]),
        ("gpt-4o-mini", "api.anthropic.com", [None, (8192, "policy"), "text"]),
        ("gpt-4o-mini", "localhost", [None, (8192, "policy"), "text"]),
        ("local", "localhost", [(32_768, "preset"), (4096, "preset"), "text"]),
    ],
)
def test_the_lower_rungs(model, url, expected):
    assert brief(answer([{"id": model}], url=url).models[0]) == expected


def test_a_callers_presets_by_the_longest_prefix_and_figure_by_figure():
    rows = [{"id_prefix": "a", "window": 1}, {"id_prefix": "a.b", "window": 2, "ceiling": 3}]
    presets = rules.Presets.of(
        {
            "policy_ceiling": 5,
            "catalogue": [{"id": "a.b1", "window": 4}],
            "hosts": [
                {
                    "host": "Relay.test",
                    "faces": [{"face": "open_ai", "path": "/x/"}],
                    "models": rows,
                }
            ],
        }
    )
    lines = answer([{"id": model} for model in ("axb", "a.b2", "a.b1")], presets=presets).models
    assert [(line.window.tokens, line.ceiling.tokens) for line in lines] == [(1, 5), (2, 3), (4, 3)]
    assert rules.settle(
        attach(base_url="relay.test"), rules.Book(), presets=presets
    ).base_url.endswith("/x")


@pytest.mark.parametrize("source", [{}, {"window_from": "person"}, {"window_from": ["odd"]}])
def test_a_persons_or_an_unsourced_figure_is_registered_for_its_role_alone(source):
    book = book_of(selected(context_tokens=7, max_output_tokens=0, ceiling_from="person", **source))
    rows = [{"id": "m", "tag": "main"}, {"id": "m"}, {"id": "m", "tag": "ocr"}]
    first, *others = answer([*rows, rows[0] | {"context_tokens": 9}], book).models
    assert brief(first) == [(7, "registered"), (8192, "policy"), "text"]
    assert [brief(line)[0] for line in others] == [None, None, (9, "upstream")]


def test_an_empty_prefix_matches_every_model():
    presets = rules.Presets.of(
        {"hosts": [{"host": "a", "models": [{"id_prefix": "", "window": 5}]}]}
    )
    assert answer([{"id": "m"}], presets=presets).models[0].window.tokens == 5


def test_a_refused_url_makes_the_whole_answer_unavailable():
    unavailable = answer([], url="ftp://canary")
    assert unavailable.query == "ModelFigures"
    assert unavailable.reason.startswith("E_CONFIG_INVALID: cannot ")
    assert "canary" not in unavailable.reason


def test_what_a_person_types_is_recorded_and_is_registered_at_the_next_pick():
    def figures(data):
        return [
            data[key]
            for key in (
                "context_tokens",
                "window_from",
                "max_output_tokens",
                "ceiling_from",
                "input",
            )
        ]

    typed = select(context_tokens=900, max_output_tokens=30, input="text_image")
    first = rules.selected_payload(typed, book_of(attached()), None).value()
    assert figures(first) == [900, "person", 30, "person", "text_image"]
    second = rules.selected_payload(select(), book_of(attached(), selected(**first)), None).value()
    assert figures(second) == [900, "registered", 30, "registered", "text"]


def test_a_model_on_this_machine_gets_no_hosted_models_figures():
    rows = [sw.FiguresAsked(id="gpt-4o")]
    query = sw.ModelFigures(endpoint="e", base_url="localhost", face="open_ai", models=rows)
    assert rules.answer_model_figures(query, rules.Book()).models[0].window is None


def test_a_selections_payload():
    payload = rules.selected_payload(
        select(), book_of(attached()), listed=None, input_price=0, output_price=15
    )
    assert payload.value() == PRICES | {
        "tag": "main",
        "endpoint": "house",
        "model": "m",
        "context_tokens": 0,
        "max_output_tokens": None,
        "ceiling_from": "provider",
        "input": "text",
        "output_price": 15,
    }


@pytest.mark.parametrize(
    ("given", "prices"),
    [
        ({}, [3_000_000, 15_000_000, 300_000, 3_750_000]),
        ({"input_price": 0, "output_price": 0}, [0, 0, 0, 0]),
        ({"input_price": 5, "output_price": 9, "cache_read_price": 0}, [5, 9, 0, 5]),
        (dict(zip(PRICES, [1, 2, 3, 4], strict=True)), [1, 2, 3, 4]),
    ],
)
def test_the_prices_are_the_catalogues_unless_any_is_given(given, prices):
    book = book_of(attached(models=["claude-sonnet"]))
    data = rules.selected_payload(select(model="claude-sonnet"), book, None, **given).value()
    assert [data[name] for name in PRICES] == prices


@pytest.mark.parametrize("given", PRICES)
def test_no_price_of_0_is_made_up(given):
    with invalid("", "both input_price and output_price"):
        rules.selected_payload(select(), book_of(attached()), None, **{given: 5})


@pytest.mark.parametrize(
    ("earlier", "price"),
    [({"output_price": 9}, 9), ({}, 15_000_000), ({"output_price": 9, "tag": "ocr"}, 15_000_000)],
)
def test_selecting_the_same_model_again_keeps_its_prices(earlier, price):
    model = "claude-sonnet"
    book = book_of(attached(models=[model]), selected(model=model, **earlier))
    assert rules.selected_payload(select(model=model), book, None).value()["output_price"] == price


def test_a_stored_model_that_looks_like_a_key_cannot_be_selected():
    with invalid("/model", "looks like a key"):
        rules.selected_payload(select(model=KEY), book_of(attached(models=[KEY])), None)


def test_a_selection_needs_its_endpoint_its_model_and_its_own_row():
    with invalid("/endpoint"):
        rules.selected_payload(select(), rules.Book(), listed=None)
    with invalid("/model"):
        rules.selected_payload(select(model="n"), book_of(attached()), listed=None)
    with invalid("/model"):
        rules.selected_payload(select(), book_of(attached()), listed=sw.FiguresAsked(id="n"))


asked = st.builds(
    sw.FiguresAsked, id=model_ids, context_tokens=figures, max_output_tokens=figures, tag=tags
)
sources = st.sampled_from([*sw.FigureFrom, None])


def chosen(row, sources):
    return st.builds(
        selected,
        tag=st.just(row.tag) | tags,
        model=st.just(row.id) | model_ids,
        context_tokens=st.integers(0, 2),
        max_output_tokens=st.none() | st.integers(0, 2),
        window_from=sources,
        ceiling_from=sources,
    )


def book_with(url, face, row, *events):
    book = book_of(*events)
    served = [row.id, *(choice.model for choice in book.view().chosen)]
    payload = rules.attached_payload(attach(base_url=url, dialect=face), served, book)
    book.apply(event("endpoint_attached", payload))
    return book


def recorded(book, row, **typed):
    command = select(model=row.id, tag=row.tag, **typed)
    return rules.selected_payload(command, book, listed=row).value()


@settings(max_examples=300)
@given(urls, faces, asked, st.data())
def test_the_placeholder_is_what_a_pick_with_empty_boxes_records(url, face, row, data):
    book = book_with(url, face, row, *data.draw(st.lists(chosen(row, sources), max_size=2)))
    (line,) = answer([row], book, url, face).models
    window, ceiling, kinds = brief(line)
    pick = recorded(book, row)
    assert (pick["context_tokens"], pick.get("window_from")) == (window or (0, None))
    assert (pick["max_output_tokens"], pick["ceiling_from"]) == (ceiling or (None, "provider"))
    assert pick["input"] == kinds

    assert pick.get("window_from") != "policy"
    if book.endpoint("house").face == "anthropic":
        assert isinstance(line.ceiling, sw.Sent)
    else:
        assert pick["ceiling_from"] not in ("preset", "policy")


@given(urls, faces, asked, st.integers(1, 2**64 - 1), st.sampled_from(sw.InputKinds), st.data())
def test_a_persons_figure_always_wins(url, face, row, tokens, kinds, data):
    book = book_with(url, face, row, data.draw(chosen(row, sources)))
    typed = {"context_tokens": tokens, "max_output_tokens": tokens, "input": kinds}
    expected = typed | {"window_from": "person", "ceiling_from": "person"}
    assert recorded(book, row, **typed).items() >= expected.items()


@given(urls, faces, asked, st.data())
def test_an_earlier_figure_that_no_person_gave_changes_nothing(url, face, row, data):
    earlier = data.draw(chosen(row, st.sampled_from(["upstream", "preset", "policy"])))
    assert answer([row], book_of(earlier), url, face) == answer([row], rules.Book(), url, face)


@given(st.lists(asked, max_size=6))
def test_there_is_a_line_for_each_row_in_order(rows):
    lines = answer(rows + rows)
    assert [line.id for line in lines.models] == [row.id for row in rows + rows]
    assert sw.ModelFiguresAnswer.model_validate_json(lines.model_dump_json()) == lines
