"""What the worker does with asks and commands. It knows nothing of sockets."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from ledger_file import LedgerFile
from provider import probe

import sprawl_wire as sw
from sprawl_wire import rules

Rows = tuple[rules.ProbedModel, ...]


class City:
    """Answers asks from a ledger, and carries out each command's key at most once."""

    def __init__(self, ledger: LedgerFile) -> None:
        self.ledger, self.book = ledger, ledger.book
        self._appended = asyncio.Event()
        self._running: dict[str, asyncio.Task[None]] = {}
        self._refusals: dict[str, sw.Refusal] = {}
        # Each endpoint's list of models, with the figures that the ledger does not keep.
        self._listed: dict[str, Rows] = {}
        # A thread for each probe, so that none waits behind silent providers.
        self._threads = ThreadPoolExecutor(max_workers=sys.maxsize)

    async def record(self, seq: int) -> sw.EventRecord:
        """The record of this seq, as soon as it is on disk."""
        while seq >= self.book.next_seq:
            self._appended.clear()
            await self._appended.wait()
        return self.ledger.record(seq)

    def answer(self, ask: sw.Ask) -> sw.Answered:
        outcome: sw.Outcome
        try:
            outcome = self._answer(ask.query)
        except sw.WireError as error:
            outcome = error.refusal
        return sw.Answered(ask_id=ask.ask_id, as_of=self.book.next_seq, outcome=outcome)

    def obey(self, command: sw.Command, refuse: Callable[[sw.Refusal], None]) -> None:
        """Start a command, which goes on whatever becomes of its socket. Success is its event."""
        key = command.idem
        if key is None:
            refuse(not_served().refusal)
        elif key in self._refusals:
            refuse(self._refusals[key])
        elif key not in self._running and not self.book.carried_out(key):
            self._running[key] = asyncio.create_task(self._carry_out(key, command, refuse))

    def _answer(self, query: sw.Query) -> sw.Answer:
        match query:
            case sw.ModelFigures():
                return rules.answer_model_figures(query, self.book)
            case sw.EndpointView():
                return self.book.view()
            case sw.KnownHosts():
                return rules.answer_known_hosts()
            case sw.HistoryRange():
                return self.ledger.history_range(query)
            case sw.History() | sw.RunHistory():
                return self.ledger.history(query)
            case sw.OtherQuery():
                return sw.Unavailable(query=query.tag)
        return sw.Unavailable(query=type(query).__name__)

    async def _carry_out(
        self, key: str, command: sw.Command, refuse: Callable[[sw.Refusal], None]
    ) -> None:
        try:
            match command:
                case sw.ProbeEndpoint():
                    await self._probe(command)
                case sw.AttachEndpoint():
                    await self._attach(command)
                case sw.SelectModel():
                    await self._select(command)
                case _:
                    raise not_served()
            self._appended.set()
        except sw.WireError as error:
            self._refusals[key] = error.refusal_for(command)
            refuse(self._refusals[key])
        finally:
            del self._running[key]

    # Other commands change the book while one waits for a provider. So each of these three makes
    # its payload after its last await, and appends it in the same step.

    async def _probe(self, command: sw.ProbeEndpoint) -> None:
        endpoint = rules.settle(command, self.book)
        payload = rules.probed_payload(endpoint, await self._read_list(endpoint))
        self.ledger.append(sw.EventKind.ENDPOINT_PROBED, payload, command.idem)

    async def _attach(self, command: sw.AttachEndpoint) -> None:
        found = await self._read_list(rules.settle(command, self.book))
        rows = None if isinstance(found, rules.ProbeFailure) else found
        payload = rules.attached_payload(command, rows, self.book)
        self.ledger.append(sw.EventKind.ENDPOINT_ATTACHED, payload, command.idem)
        if rows is None and (attached := self.book.attached(command.name)) and attached.probed:
            self._listed.pop(command.name, None)  # It has a list, which could not be read now.
        else:
            self._listed[command.name] = rows or ()

    async def _select(self, command: sw.SelectModel) -> None:
        rows = await self._list_of(command.endpoint)
        listed = next((row.asked() for row in rows if row.id == command.model), None)
        payload = rules.selected_payload(command, self.book, listed)
        self.ledger.append(sw.EventKind.MODEL_SELECTED, payload, command.idem)

    async def _list_of(self, name: str) -> Rows:
        """An endpoint's list of models. It is read again if we have none, as after a restart."""
        while (attached := self.book.attached(name)) and name not in self._listed:
            found = await self._read_list(self.book.endpoint(name))
            if self.book.attached(name) != attached or name in self._listed:
                continue  # Another command has overtaken this reading.
            if not isinstance(found, rules.ProbeFailure):
                self._listed[name] = found
            elif attached.probed:  # To go on would lose the figures in its list.
                code, action = sw.ErrorCode.E_PROVIDER, "read the list of models"
                raise sw.WireError(code, action, "/endpoint", found.subject)
            else:  # Its models were named, so it may have no list at all.
                break
        return self._listed.get(name, ())

    async def _read_list(self, endpoint: rules.Endpoint) -> Rows | rules.ProbeFailure:
        return await asyncio.wrap_future(self._threads.submit(probe, endpoint))


def not_served() -> sw.WireError:
    cause, recovery = "this worker only sets up endpoints", "Send it to a city."
    return sw.WireError(sw.ErrorCode.E_INVALID_ARGS, "serve", "", cause, recovery)
