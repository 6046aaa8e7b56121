"""Drives a `ClientProtocol` with frames in place of text."""

import sprawl_wire as sw

TOKEN = "canary"


def welcome(wire_v=sw.WIRE_V, **fields):
    return sw.Welcome(wire_v=wire_v, schema_=sw.schema_hash(wire_v), **fields)


def give(client, frame):
    return client.receive(sw.encode(frame))


def sent(client):
    return [sw.decode_client(text) for text in client.outgoing()]


def greet(client, **fields):
    """Open a new socket, and welcome the client on it."""
    client.connected()
    assert sent(client) == [sw.hello(TOKEN, client.wire_v)]
    assert give(client, welcome(client.wire_v, **fields)) == [welcome(client.wire_v, **fields)]
    return client


def live(resume_from=None, **options):
    return greet(sw.ClientProtocol(TOKEN, **options), resume_from=resume_from)


def answer(ask, outcome):
    return sw.Answered(ask_id=ask.ask_id, as_of=9, outcome=outcome)
