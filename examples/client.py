"""Sets up an endpoint: probes it, shows each model's figures, attaches it and selects a model.

Usage: SPRAWL_TOKEN=... python examples/client.py WS_URL NAME BASE_URL [SECRET_REFERENCE]
"""

import os
import sys

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

import sprawl_wire as sw
from sprawl_wire import rules

PATIENCE_S = 150


def carry_out(city: ClientConnection, command: sw.TypedCommand) -> rules.EndpointPayload:
    city.send(sw.encode(command))
    while True:
        frame = sw.decode_server(city.recv(PATIENCE_S))
        if isinstance(frame, sw.Lagged):
            sys.exit("Events were missed. Ask for the endpoint view to see what happened.")
        if isinstance(outcome := rules.outcome_of(command, frame), sw.Refusal):
            sys.exit(f"{outcome}. {outcome.recovery}")
        if outcome is not None:
            return outcome


def ask(city: ClientConnection, ask_id: int, query: sw.Query) -> sw.Outcome:
    city.send(sw.encode(sw.Ask(ask_id=ask_id, query=query)))
    while True:
        frame = sw.decode_server(city.recv(PATIENCE_S))
        if isinstance(frame, sw.Answered) and frame.ask_id == ask_id:
            return frame.outcome


def in_words(figure: sw.WindowLine | sw.CeilingLine | None) -> str:
    match figure:
        case sw.WindowLine() | sw.Sent():
            return f"{figure.tokens} ({figure.from_})"
        case sw.ProviderDefault():
            return "the provider's default"
        case None:
            return "unknown"


def set_up(city: ClientConnection, name: str, base_url: str, secret: str | None = None) -> None:
    face, role = sw.DialectKind.OPEN_AI, sw.ModelTag.MAIN
    probe = sw.ProbeEndpoint(
        name=name, base_url=base_url, dialect=face, secret=secret, idem=sw.new_idem()
    )
    probed = carry_out(city, probe)
    assert isinstance(probed, rules.EndpointProbed)
    if not probed.models:
        sys.exit(f"No models: {probed.failed.subject if probed.failed else 'the list is empty'}")

    rows = tuple(row.asked(role) for row in probed.facts)
    figures = ask(
        city, 1, sw.ModelFigures(endpoint=name, base_url=base_url, face=face, models=rows)
    )
    if not isinstance(figures, sw.ModelFiguresAnswer):
        sys.exit(f"No figures: {figures}")
    for line in figures.models:
        print(f"{line.id}: window {in_words(line.window)}, ceiling {in_words(line.ceiling)}")

    attach = sw.AttachEndpoint(
        name=name, base_url=base_url, dialect=face, secret=secret, idem=sw.new_idem()
    )
    carry_out(city, attach)
    model = probed.models[0]
    carry_out(city, sw.SelectModel(endpoint=name, model=model, tag=role, idem=sw.new_idem()))
    print(f"Attached {name}, and chose {model} as {role}.")


def main(token: str, url: str, *endpoint: str) -> None:
    # No proxy, so that the token goes to the city alone.
    with connect(url, max_size=sw.MAX_FRAME_BYTES, proxy=None) as city:
        city.send(sw.encode(sw.hello(token)))
        sw.check_handshake(sw.decode_server(city.recv(PATIENCE_S)))
        set_up(city, *endpoint)


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5) or not os.environ.get("SPRAWL_TOKEN"):
        sys.exit(__doc__)
    try:
        main(os.environ["SPRAWL_TOKEN"], *sys.argv[1:])
    except (sw.WireError, OSError, WebSocketException) as error:
        sys.exit(str(error))
