"""Records a gateway's calls in a ledger of its own, which `sprawl-wire spend` can total."""

from pathlib import Path
from uuid import uuid4

from ledger_file import LedgerFile

import sprawl_wire as sw
from sprawl_wire import rules


class Recorder:
    """Opening it copies the call's endpoint and choice from `book`, so that a report knows both.

    Raises:
        WireError: if the file is no ledger, or another program is writing to it.
    """

    def __init__(self, path: Path, book: rules.Book, call: rules.Call) -> None:
        self._ledger, self._call = LedgerFile(path), call
        # One run for all calls, since a meter remembers each run. It also makes a new ledger's
        # first record unique, or `spend` could take two gateways' ledgers for copies of one.
        self._run = str(uuid4())
        ours, attached = self._ledger.book, book.attached(call.endpoint.name)
        if attached and attached != ours.attached(attached.name):
            self._ledger.append(sw.EventKind.ENDPOINT_ATTACHED, attached.payload(), run=self._run)
        if call.choice != ours.choice(call.choice.tag):
            self._ledger.append(sw.EventKind.MODEL_SELECTED, call.choice.payload(), run=self._run)

    def record(self, endpoint: rules.Endpoint, outcome: rules.Completion | sw.Refusal) -> None:
        """Append a send that has ended.

        A reply belongs to its run's latest call. Nothing is awaited between these two records, so
        no other call can come between them.
        """
        called, returned = self._call.called(endpoint), self._call.returned(outcome)
        self._ledger.append(sw.EventKind.MODEL_CALLED, called.payload(), run=self._run)
        self._ledger.append(sw.EventKind.MODEL_RETURNED, returned.payload(), run=self._run)
