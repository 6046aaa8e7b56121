"""Sets up an endpoint: probes it, shows each model's figures, attaches it and selects a model.

Usage: SPRAWL_TOKEN=... python examples/client.py WS_URL NAME BASE_URL [SECRET_REFERENCE]
"""

import asyncio
import os
import sys

from connection import Connection
from websockets.exceptions import WebSocketException

import sprawl_wire as sw
from sprawl_wire import rules


class Failed(Exception):
    """The setup can't go on. Its text says why."""


async def carry_out(city: Connection, command: sw.TypedCommand) -> sw.EventRecord:
    outcome = (await city.command(command)).outcome
    if isinstance(outcome, sw.Refusal):
        raise Failed(f"{outcome}. {outcome.recovery}")
    if not isinstance(outcome, sw.EventRecord):
        raise Failed("The city took the command, but sent no event for it.")
    return outcome


def in_words(figure: sw.WindowLine | sw.CeilingLine | None) -> str:
    match figure:
        case sw.WindowLine() | sw.Sent():
            return f"{figure.tokens} ({figure.from_})"
        case sw.ProviderDefault():
            return "the provider's default"
        case None:
            return "unknown"


async def set_up(city: Connection, name: str, base_url: str, secret: str | None = None) -> None:
    dialect, role = sw.DialectKind.OPEN_AI, sw.ModelTag.MAIN
    probe = sw.ProbeEndpoint(
        name=name, base_url=base_url, dialect=dialect, secret=secret, idem=sw.new_idem()
    )
    probed = rules.read_payload(await carry_out(city, probe))
    if not isinstance(probed, rules.EndpointProbed):
        raise Failed("The city answered the probe with another kind of event.")
    if not probed.models:
        why = probed.failed.subject if probed.failed else "the list is empty"
        raise Failed(f"No models: {why}")

    rows = tuple(row.asked(role) for row in probed.facts)
    query = sw.ModelFigures(endpoint=name, base_url=base_url, face=dialect, models=rows)
    figures = (await city.ask(query)).outcome
    if not isinstance(figures, sw.ModelFiguresAnswer):
        raise Failed(f"No figures: {figures}")
    for line in figures.models:
        print(f"{line.id}: window {in_words(line.window)}, ceiling {in_words(line.ceiling)}")

    attach = sw.AttachEndpoint(
        name=name, base_url=base_url, dialect=dialect, secret=secret, idem=sw.new_idem()
    )
    await carry_out(city, attach)  # First, since commands in flight together have no order.
    model = probed.models[0]
    await carry_out(city, sw.SelectModel(endpoint=name, model=model, tag=role, idem=sw.new_idem()))
    print(f"Attached {name}, and chose {model} as {role}.")


async def main(token: str, url: str, *endpoint: str) -> None:
    city = Connection(url, sw.ClientProtocol(token))
    async with asyncio.TaskGroup() as tasks:
        connection = tasks.create_task(city.run())
        await set_up(city, *endpoint)
        connection.cancel()


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5) or not os.environ.get("SPRAWL_TOKEN"):
        sys.exit(__doc__)
    problem = None
    try:
        asyncio.run(main(os.environ["SPRAWL_TOKEN"], *sys.argv[1:]))
    except* TimeoutError:
        problem = "No reply came in time. The last command may still be carried out."
    except* (Failed, ValueError, OSError, WebSocketException) as errors:
        problem = str(errors.exceptions[0])
    sys.exit(problem)
