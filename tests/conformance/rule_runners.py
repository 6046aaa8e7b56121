"""Runs a row that has the format of rules.jsonl: there is a function for each `rule`."""

import copy
import json

import pytest

import sprawl_wire as sw
import support
from rules_support import read_response
from sprawl_wire import rules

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


def read(model, body):
    return model.model_validate_json(json.dumps(body))


def book_of(ledger):
    return rules.Book.replay(map(json.dumps, ledger), check_chain=False)


def endpoint_at(base_url, face):
    return rules.settle(support.attach(base_url=base_url, dialect=face), rules.Book())


def settle_tuning(tuning):
    settled = rules.settle_tuning(read(sw.EndpointTuning, tuning))
    assert rules.settle_tuning(settled) == settled
    return settled.model_dump()


def override_value(text):
    return {"value": rules.override_value(text)}


def apply_overrides(body, overrides):
    return {"body": rules.apply_overrides(body, [sw.BodyOverride(**row) for row in overrides])}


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
    command = read(sw.AttachEndpoint, attach)
    rows = served and [row if isinstance(row, str) else rules.ProbedModel(**row) for row in served]
    return rules.attached_payload(command, rows, book_of(ledger)).value()


def selected_payload(select, listed, ledger, prices=None):
    row = listed and read(sw.FiguresAsked, listed)
    command = read(sw.SelectModel, select)
    return rules.selected_payload(command, book_of(ledger), listed=row, **prices or {}).value()


def book_view(ledger):
    book = rules.Book(check_chain=False)
    for record in ledger:
        before = book.view(), book.head
        try:
            book.apply(read(sw.EventRecord, record))
        except sw.WireError:
            assert (book.view(), book.head) == before
            break
    replayed = book_of(ledger)
    assert (replayed.view(), replayed.head) == (book.view(), book.head)
    return book.view().model_dump()


def model_figures(query, ledger):
    answer = rules.answer_model_figures(read(sw.ModelFigures, query), book_of(ledger))
    if isinstance(answer, sw.Unavailable):
        return {"unavailable": answer.reason.partition(":")[0]}
    return answer.model_dump()


def model_row(row):
    models = rules.ModelList(endpoint_at("relay.test", "open_ai"))
    models.add({"data": [row]})
    return {"canonical": None} | models.rows[0].model_dump()


def model_list(base_url, face, pages):
    models, urls = rules.ModelList(endpoint_at(base_url, face)), []
    while models.url:
        urls.append(models.url)
        models.add(pages[len(urls) - 1])
    return {"urls": urls, "ids": [row.id for row in models.rows]}


def endpoint_body(ledger, name, body):
    return {"body": book_of(ledger).endpoint(name).body(body)}


def call_body(ledger, tag, body, stream):
    return {"body": book_of(ledger).call(sw.ModelTag(tag)).body(body, stream=stream)}


def read_usage(face, usage):
    return counts(rules.read_usage(face, usage))


def counts(usage):
    return usage and {name: value for name, value in usage if name != "v"}


def verdict(failure):
    assert failure.code is sw.ErrorCode.E_PROVIDER
    decided = {name: getattr(failure, name) for name in ("retry", "retry_after_ms", "account")}
    return decided | {"provider": failure.provider.value()}


def http_failure(status, headers, body):
    failure = rules.http_failure(status, headers, body)
    assert rules.http_failure(status, headers, body.encode()) == failure
    return verdict(failure)


def transport_failure(fault):
    return verdict(rules.transport_failure(fault))


def outcome_of_reading(face, body):
    """The same outcome must come however the body is cut into pieces."""
    data = body.encode()
    outcome, *others = (read_response(face, data, size) for size in (None, 1, 2, 7, 100))
    assert others == [outcome] * len(others)
    return outcome


def response(face, body):
    outcome = outcome_of_reading(face, body)
    if isinstance(outcome, sw.Refusal):
        return verdict(outcome)
    return {"usage": counts(outcome.usage), "stop": outcome.stop}


def record(ledger, tag, account, body):
    call = book_of(ledger).call(sw.ModelTag(tag))
    outcome = body and outcome_of_reading(call.endpoint.face, body)
    return {
        "prices": list(call.prices.model_dump().values()),
        "called": call.called(call.endpoint.attempts(held=account).endpoint).payload().value(),
        "returned": call.returned(outcome).payload().value(),
    }


def attempts(ledger, name, usable, held, failures, **bound):
    """Each failure goes to two runs, whose random parts are the least and the most."""
    endpoint = book_of(ledger).endpoint(name)
    runs = [
        endpoint.attempts(usable, held, random=lambda part=part: part, **bound) for part in (0, 1)
    ]
    first, steps = runs[0].account, []
    for row in failures:
        if "fault" in row:
            failure = rules.transport_failure(row["fault"])
        elif "response" in row:
            failure = outcome_of_reading(endpoint.face, row["response"])
        else:
            failure = rules.http_failure(row["status"], row.get("headers", {}), "")
        least, most = (run.after(failure) for run in runs)
        if isinstance(least, rules.Again):
            steps.append({"account": runs[0].account, "wait_ms": [least.wait_ms, most.wait_ms]})
        else:
            steps.append({"gives_up": least.code})
    return {"first": first, "steps": steps}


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
        model_row,
        model_list,
        endpoint_body,
        call_body,
        read_usage,
        http_failure,
        transport_failure,
        attempts,
        response,
        record,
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


def check(case):
    given_input, expected = case["input"], case["expect"]
    arguments = copy.deepcopy(given_input)
    run = RUNNERS[case["rule"]]
    if isinstance(expected, dict) and "refused" in expected:
        with pytest.raises(sw.WireError) as refused:
            run(**arguments)
        assert refused.value.code == expected["refused"]
        shown = support.all_text_of(refused.value)
        assert [text for text in private_texts(given_input) if text in shown] == []
        assert not rules.reads_as_credential(shown)
    else:
        assert support.exactly(run(**arguments)) == support.exactly(expected)
    assert arguments == given_input
