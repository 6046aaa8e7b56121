"""Each rule, against the work that a caller can't avoid, and on hostile text."""

import json
import random
import tomllib
from functools import partial
from uuid import UUID

import sprawl_wire as sw
from sprawl_wire import rules

from . import samples
from .timing import duration, print_table, race, ratio

HOSTILE = {
    "one run": "aB3" * 350_000,
    "short runs": "aB3aB3aB3aB3aB3aB3aB " * 50_000,
    "labelled hex": f"key={'01' * 16} " * 28_000,
    "near-keys": "sk-ant-." * 130_000,
    "query pieces": "h.test?" + "".join(f"a={number}&" for number in range(120_000)),
    "call paths": "h.test" + "/messages" * 115_000,
}


def _book(attach, served):
    """A book in which `attach` is carried out, and its first model is main."""
    book = rules.Book()
    payload = rules.attached_payload(attach, served, book)
    book.apply(rules.next_event(book.head, "endpoint_attached", payload, t=0))
    payload = rules.selected_payload(_select(book), book, None)
    book.apply(rules.next_event(book.head, "model_selected", payload, t=0))
    return book


def _select(book):
    model = book.attached("house").models[0]
    return sw.SelectModel(
        endpoint="house", model=model, tag="main", max_output_tokens=4096, idem=samples.IDEM
    )


def _with_accounts(attach):
    accounts = [{"id": name, "reference": f"secret:pool/{name}"} for name in "abc"]
    tuning = attach.tuning.model_copy(update={"accounts": accounts})
    return attach.model_copy(update={"secret": None, "tuning": tuning})


def _against_decoding(seed):
    rng, attach = random.Random(seed), samples.attach()
    book, pooled = _book(attach, attach.admit), _book(_with_accounts(attach), attach.admit)
    endpoint, main = book.endpoint("house"), sw.ModelTag.MAIN
    usage = {"prompt_tokens": 37, "completion_tokens": 3}
    completion = rules.Completion(rules.read_usage(endpoint.face, usage), None)
    for name, call in {
        "`settle`": partial(rules.settle, attach, book),
        "`settle_tuning`": partial(rules.settle_tuning, attach.tuning),
        "`normalise_url`": partial(rules.normalise_url, attach.base_url, attach.dialect),
        "`attached_payload`": partial(rules.attached_payload, attach, attach.admit, book),
        "`selected_payload`": partial(rules.selected_payload, _select(book), book, None),
        "`Book.call`": partial(book.call, main),
        "`Book.call`, 3 accounts": partial(pooled.call, main),
        "`Endpoint.attempts`": endpoint.attempts,
        "`Endpoint.attempts`, 3 accounts": partial(pooled.endpoint("house").attempts, held="b"),
        "`Endpoint.headers`": partial(endpoint.headers, str),
        "`http_failure`": partial(rules.http_failure, 429, {"Retry-After": "2"}, b'{"error":{}}'),
        "`read_usage`": partial(rules.read_usage, endpoint.face, usage),
        "`Call.called`": partial(book.call(main).called, endpoint),
        "`Call.returned`": partial(book.call(main).returned, completion),
    }.items():
        yield name, call, "the attach", attach

    answers = {"`answer_known_hosts`": rules.answer_known_hosts}
    for count in (3, 400):
        served = [samples.model_id(rng, number) for number in range(count)]
        view = _book(attach.model_copy(update={"admit": ()}), served).view
        answers[f"`Book.view`, {count} models"] = view
    for count in (10, 400, 40_000):
        answer = partial(rules.answer_model_figures, samples.figures_query(rng, count), book)
        answers[f"`answer_model_figures`, {count:,} rows"] = answer
    for name, call in answers.items():
        yield name, call, "its answer", samples.answered(call())


def _body_rows(seed):
    rng, attach = random.Random(seed), samples.attach()
    call = _book(attach, attach.admit).call(sw.ModelTag.MAIN)
    calls = {}
    for size, count in (("1 KB", 1), ("1 MB", 1000)):
        turns = [{"role": "user", "content": samples.prose(rng, 200)} for _ in range(count)]
        calls[size] = partial(call.body, {"messages": turns}, stream=True)
    return [[size, duration(took)] for size, took in race(calls).items()]


def _openrouter_row(rng, number):
    """The keys of a row in OpenRouter's list, with made-up values."""
    model, window = samples.model_id(rng, number), rng.choice([32_768, 200_000, 1_048_576])
    prices = ("prompt", "completion", "request", "image", "web_search", "input_cache_read")
    parameters = "max_tokens response_format seed stop temperature tool_choice tools top_k top_p"
    return {
        "id": model,
        "canonical_slug": model,
        "hugging_face_id": rng.choice(["", f"Org/{model}"]),
        "name": model.title(),
        "created": 1_750_000_000 + number,
        "description": samples.prose(rng, 60),
        "context_length": window,
        "architecture": {
            "modality": "text+image->text",
            "input_modalities": ["text", "image"][: rng.randint(1, 2)],
            "output_modalities": ["text"],
            "tokenizer": "Other",
            "instruct_type": None,
        },
        "pricing": {key: f"0.00000{rng.randrange(100)}" for key in prices},
        "top_provider": {
            "context_length": window,
            "max_completion_tokens": rng.choice([None, 16_384]),
            "is_moderated": False,
        },
        "per_request_limits": None,
        "supported_parameters": parameters.split(),
    }


def _model_list_rows(seed):
    rng, endpoint = random.Random(seed), rules.settle(samples.attach(), rules.Book())

    def read(page):
        models = rules.ModelList(endpoint)
        models.add(page)
        return models.rows

    for count in (10, 400, 40_000):
        text = json.dumps({"data": [_openrouter_row(rng, number) for number in range(count)]})
        took = race({"ours": partial(read, json.loads(text)), "json": partial(json.loads, text)})
        yield [f"{count:,}", duration(took["ours"]), f"{ratio(took['ours'] / took['json'])}x"]


def _price_list_rows(seed):
    rng, usage = random.Random(seed), rules.Usage(input_tokens=900, output_tokens=70)
    spend = rules.Spend(
        seq=0, t=0, run=str(UUID(int=0)), who="", kind="model_returned", model="m0", usage=usage
    )
    for count in (3, 3000):
        text = "".join(f"[m{n}]\ninput = {rng.random():.4f}\noutput = 2\n" for n in range(count))
        took = race(
            {
                "ours": partial(rules.PriceList.from_toml, text),
                "tomllib": partial(tomllib.loads, text),
                "cost": partial(rules.PriceList.from_toml(text).cost, spend),
            }
        )
        against = f"{ratio(took['ours'] / took['tomllib'])}x"
        yield [f"{count:,}", duration(took["ours"]), against, duration(took["cost"])]


def _try_url(text):
    try:
        return rules.normalise_url(text, sw.DialectKind.OPEN_AI)
    except sw.WireError as error:
        return error


def run(seed):
    rows = []
    for name, call, what, frame in _against_decoding(seed):
        decode = sw.decode_client if isinstance(frame, sw.AttachEndpoint) else sw.decode_server
        took = race({"rule": call, "decode": partial(decode, sw.encode(frame))})
        rows.append(
            [name, duration(took["rule"]), f"{ratio(took['rule'] / took['decode'])}x {what}"]
        )
    print_table("Rules", ["Rule", "Time", "Against decoding"], rows)

    print_table("`Call.body`", ["Conversation", "Time"], _body_rows(seed))
    heading = ["Rows with OpenRouter's keys", "Time", "Against `json.loads`"]
    print_table("`ModelList`, from parsed JSON", heading, _model_list_rows(seed))
    heading = ["Models", "`from_toml`", "Against `tomllib`", "`cost`"]
    print_table("`PriceList`", heading, _price_list_rows(seed))

    rows = [
        [name, *map(duration, race({f: partial(f, text) for f in scans}, rounds=3).values())]
        for name, text in HOSTILE.items()
        for scans in [(rules.reads_as_credential, _try_url)]
    ]
    print_table(
        "A megabyte of hostile text", ["Text", "`reads_as_credential`", "`normalise_url`"], rows
    )
