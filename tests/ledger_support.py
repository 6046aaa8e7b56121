"""Small ledgers whose chain holds."""

from blake3 import blake3

from sprawl_wire import rules
from support import RUN, event

CITY_RUN = "00000000-0000-0000-0000-000000000000"
ENDPOINT = {"name": "house", "base_url": "https://gw.example.test/v1", "dialect": "open_ai"}


def attach(**data):
    return "endpoint_attached", ENDPOINT | {"models": ["m"]} | data


def choose(**data):
    choice = {"tag": "main", "endpoint": "house", "model": "m", "context_tokens": 0} | data
    return "model_selected", rules.ModelSelected(**choice).payload()


def call(model="m", run=RUN, **data):
    return "model_called", {"model": model} | data, {"run": run}


def reply(billed=None, usage=None, **record):
    data = {"message": {}, "calls": 0, "billed_usd_micros": billed, "usage": usage}
    return "model_returned", data, {"run": RUN} | record


def tokens(input_tokens, output_tokens=0, **cache):
    return {"input_tokens": input_tokens, "output_tokens": output_tokens, "v": 1} | cache


def note(text="café 城"):
    return "tool_result", {"text": text}


def records(*events):
    """Each event is a kind, its data, and perhaps more fields. The data may be unreadable."""
    chained, prev = [], "0" * 64
    for seq, (kind, data, *more) in enumerate(events):
        fields = {"run": CITY_RUN, "seq": seq, "prev": prev, "t": 0} | dict(*more)
        chained.append(event(kind, data, **fields))
        prev = blake3(chained[-1].model_dump_json().encode()).hexdigest()
    return chained


def lines(*events):
    return [record.model_dump_json().encode() + b"\n" for record in records(*events)]


def write_segments(folder, *segments):
    """Each segment is a list of lines."""
    folder.mkdir(parents=True, exist_ok=True)
    first_seq = 0
    for segment in segments:
        (folder / f"ledger-{first_seq:020}.jsonl").write_bytes(b"".join(segment))
        first_seq += len(segment)
    return folder
