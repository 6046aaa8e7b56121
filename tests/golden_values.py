"""Golden frames as the public constructors build them, which pins what the bytes mean in Python.

A new golden needs no entry here, and neither does a new field that has a default.
"""

import sprawl_wire as sw
from support import HASH, IDEM, RUN, answered, attach, event, refusal, select

SCHEMA = "0cd623cf7723a33c6da58ef8b20067537171ff33452a13c52f8825c8962ed136"
RAW = sw.RawJson.of({"z": [1, 0.5, None], "a": {"城": True}})
SETTINGS = sw.GenerationSettings(temperature="0.70", top_p="0.9", top_k="40")

TUNING = sw.EndpointTuning(
    accounts=(
        sw.ProviderAccount(id="a1", reference="secret:pool/one", header="X-Pool"),
        sw.ProviderAccount(id="guest"),
    ),
    label="The house",
    timeout_ms=30_000,
    request_max_retries=2,
    stream_idle_timeout_ms=45_000,
    headers=(sw.HeaderPair(name="X-Team", value="secret:house/team"),),
    overrides=(
        sw.BodyOverride(pointer="/temperature", value="0.2"),
        sw.BodyOverride(pointer="/reasoning/effort", value="high"),
    ),
    proxying=sw.Proxying.ALWAYS,
    max_in_flight=8,
    account_retries=sw.AccountRetries.TWO,
    generation=(
        sw.ModelGeneration(
            model="m",
            settings=SETTINGS,
            output_tokens=4096,
            support=sw.GenerationSupport(
                temperature="supported", top_p="unknown", top_k="unsupported"
            ),
        ),
        sw.ModelGeneration(model="n"),
    ),
)
ZEROS = sw.EndpointTuning(
    label=" ",
    timeout_ms=0,
    request_max_retries=0,
    stream_idle_timeout_ms=2**64 - 1,
    headers=(sw.HeaderPair(name="", value=""),),
    proxying=sw.Proxying.NEVER,
    max_in_flight=1000,
    account_retries=sw.AccountRetries.ONE,
)


def probe(**fields):
    return sw.ProbeEndpoint(name="house", base_url="gw.example.test", idem=IDEM, **fields)


def ask(query):
    return sw.Ask(ask_id=2**32 - 1, query=query)


def facts(on, source, **fields):
    unknown = sw.ParameterAnswer(support="unknown")
    generation = sw.GenerationAnswer(
        settings=sw.GenerationSettings(),
        temperature=unknown,
        top_p=unknown,
        top_k=unknown,
        output_pointer="/max_tokens",
    )
    usual = {"thinking": sw.ThinkingOffer(on=on, from_=source), "generation": generation}
    return sw.ModelFactsSummary(id="m", canonical="m", **usual | {"listing": "named"} | fields)


FULL_FACTS = facts(
    "allowed",
    "preset",
    context_tokens=200_000,
    max_output_tokens=64_000,
    input_modalities=("text", "image"),
    input_price="3.00",
    output_price="15",
    thinking=sw.ThinkingOffer(
        levels=("none", "minimal", "low", "medium", "high", "xhigh", "max"),
        on="allowed",
        default="medium",
        default_on=False,
        words=(sw.EffortWord(effort="max", word="ultra"),),
        from_="preset",
        source="the maker's page",
    ),
    generation=sw.GenerationAnswer(
        settings=SETTINGS,
        output_tokens=4096,
        temperature=sw.ParameterAnswer(support="supported", source="person"),
        top_p=sw.ParameterAnswer(support="supported", source="upstream"),
        top_k=sw.ParameterAnswer(support="unsupported", source="preset"),
        output_pointer="/max_output_tokens",
    ),
    listing="listed",
)
KEY_STATES = ("anonymous", "stored", "missing", "environment", "environment_unusable", "unread")


def summary(dialect, **fields):
    usual = {"name": "house", "base_url": "https://gw.example.test/v1", "local": False}
    return sw.EndpointSummary(dialect=dialect, **usual | {"has_credential": False} | fields)


def figures(source):
    window, ceiling = sw.WindowLine(tokens=1, from_=source), sw.Sent(tokens=8192, from_=source)
    return sw.FiguresLine(id=source, window=window, ceiling=ceiling, input="text_image")


CLIENT = {
    "hello": sw.Hello(wire_v=82, schema_=SCHEMA, token="open sesame"),
    "hello-no-token": sw.Hello(wire_v=82, schema_=SCHEMA),
    "probe": probe(dialect="anthropic", secret="secret:house/key", auth_header="X-Key"),
    "probe-zeros-and-blanks": probe(dialect="open_ai_responses", tuning=ZEROS),
    "attach": attach(
        secret="secret:house/key", auth_header="X-Key", admit=("m",), named=("n",), tuning=TUNING
    ),
    "attach-nothing-set": attach(),
    "select": select(tag="ocr", context_tokens=1, max_output_tokens=2**64 - 1, input="text_image"),
    "select-nothing-set": select(),
    "ask-model-figures": ask(
        sw.ModelFigures(
            endpoint="house",
            base_url=" gw.example.test/v1/ ",
            face="anthropic",
            models=(
                sw.FiguresAsked(id="m", context_tokens=9, max_output_tokens=8, tag="digest"),
                sw.FiguresAsked(id="n"),
            ),
        )
    ),
    "ask-endpoint-view": ask(sw.EndpointView()),
    "ask-rounds": ask(sw.Rounds(run=RUN)),
    "other-command": sw.OtherCommand(tag="cancel", body=sw.RawJson.of({"run": RUN, "idem": IDEM})),
    "other-frame": sw.OtherClientFrame(tag="monitor", body=RAW),
}

SERVER = {
    "welcome": sw.Welcome(wire_v=82, schema_=SCHEMA, resume_from=0, city="lab/a b.c", epoch=HASH),
    "welcome-nothing-set": sw.Welcome(wire_v=82, schema_=SCHEMA),
    "event": event(
        data=sw.Payload.of({"😀": -(2**63), "\uffee": 2**64 - 1, "b": [{"z": None, "a": "0.2"}]}),
        addr="lab/room",
        ig=True,
    ),
    "event-nothing-set": event(),
    "refusal": refusal(
        code="E_PROVIDER",
        nearby=("home",),
        retry="yes",
        retry_after_ms=0,
        account="advance",
        gate=RAW,
        provider=sw.RawJson.of(False),
        request=IDEM,
    ),
    "refusal-nothing-set": refusal(),
    "answered-refusal": answered(refusal(retry="unknown")),
    "accepted": sw.Accepted(idem=IDEM),
    "delta-said": sw.Delta(run=RUN, increment=sw.Said(text='"\\/\b\f\n\r\t\x00\x1f\x7f\u2028城😀')),
    "delta-thought": sw.Delta(run=RUN, increment=sw.Thought(text="first, read the file")),
    "lagged": sw.Lagged(from_=3, to=7),
    "model-figures": answered(
        sw.ModelFiguresAnswer(
            models=(
                *map(figures, ("person", "upstream", "registered", "preset", "policy")),
                sw.FiguresLine(id="chat", ceiling=sw.ProviderDefault()),
                sw.FiguresLine(id="unknown"),
            )
        )
    ),
    "endpoints": answered(
        sw.EndpointsAnswer(
            endpoints=(
                summary(
                    "open_ai_responses",
                    label="The house",
                    models=(
                        FULL_FACTS,
                        facts("refused", "person"),
                        facts("refused", "upstream"),
                        facts("unknown", "unknown"),
                    ),
                    has_credential=True,
                    tuning=sw.EndpointTuning(proxying="except_local"),
                    account_status=[sw.AccountStatus(id="a1", key=key) for key in KEY_STATES],
                ),
                summary("anthropic", local=True),
            ),
            chosen=(
                sw.ChosenSummary(tag="main", endpoint="house", model="m", max_output_tokens=8192),
                sw.ChosenSummary(tag="transcribe", endpoint="house", model="n"),
            ),
        )
    ),
    "rounds": answered(
        sw.RoundsAnswer(
            run=RUN,
            turns=(
                sw.Turn(
                    number=1,
                    opened=2,
                    t=3,
                    timing="measured",
                    first_at=4,
                    returned=5,
                    model="m",
                    said="Done.",
                    thought="It is short.",
                    spent=1250,
                    used=sw.Used(input=1, output=2, cached=3, cache_write=4, first_us=5, took_us=6),
                    stopped="end_turn",
                    calls=(RAW,),
                    notes=(sw.RawJson.of(None),),
                ),
                sw.Turn(
                    number=2, opened=6, t=7, timing="measured", used=sw.Used(input=0, output=0)
                ),
                sw.Turn(number=3, opened=8, t=9, timing="unmeasured"),
            ),
            opened_at="cd" * 20,
            opening=RAW,
            closing=sw.RawJson.of("done"),
            worktree="lab/tree",
        )
    ),
    "rounds-nothing-set": answered(sw.RoundsAnswer(run=RUN)),
    "unavailable": answered(sw.Unavailable(query="ModelFigures", reason="no host")),
    "unavailable-no-reason": answered(sw.Unavailable(query="Rounds")),
    "history-range": answered(sw.HistoryRangeAnswer(from_=3, to=7, records=[event(seq=3)], next=4)),
    "run-costs": answered(sw.RunCostsAnswer(asked=[RUN], runs=[(RUN, 0)])),
    "other-frame": sw.OtherServerFrame(tag="log", body=RAW),
}

EARLIER = {
    "attach-no-named": attach(admit=("m",)),
    "probe-no-max-in-flight": probe(dialect="open_ai", tuning=sw.EndpointTuning(timeout_ms=500)),
    "figures-no-input": answered(sw.ModelFiguresAnswer(models=(sw.FiguresLine(id="m"),))),
    "summary-of-seven-fields": answered(
        sw.EndpointsAnswer(endpoints=map(summary, ("anthropic", "open_ai", "open_ai_responses")))
    ),
}
