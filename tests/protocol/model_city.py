"""A city as sprawling describes it, in plain JSON, so that it shares no code with the client.

It does one small step for each call, and a test chooses their order.
"""

import json
from collections import deque

from blake3 import blake3

import sprawl_wire as sw
from support import RUN


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def line_hash(record):
    return blake3(compact(record).encode()).hexdigest()


def refusal(code, subject, request=None):
    body = {"code": code, "action": "serve", "subject": subject, "nearby": [], "recovery": ""}
    return {"refusal": body | {"retry": "no"} | ({"request": request} if request else {})}


class Socket:
    def __init__(self):
        self.to_city = deque()
        # Kinds of frame keep no order among themselves.
        self.replies, self.events = deque(), deque()
        self.next_event = None  # None until it is welcomed.
        self.had_event = self.closed = False


class City:
    def __init__(self, token, wire_v):
        self.token, self.wire_v = token, wire_v
        self.ledger = []
        self.untyped_arrivals = []
        self.restart()
        self.proven = True

    def restart(self):
        self.running, self.refused, self.proven = {}, {}, False

    def append(self, **data):
        prev = line_hash(self.ledger[-1]) if self.ledger else "0" * 64
        head = {"v": 2, "run": RUN, "seq": len(self.ledger), "prev": prev, "t": 1, "who": "city"}
        self.ledger.append(head | {"kind": "run_started", "data": dict(sorted(data.items()))})

    def keys_recorded(self):
        return [record["data"]["idem"] for record in self.ledger if "idem" in record["data"]]

    def read(self, socket, page_cap=500):
        ((tag, body),) = json.loads(socket.to_city.popleft()).items()
        assert (tag == "hello") == (socket.next_event is None)
        if tag == "hello":
            self._greet(socket, body)
        elif tag == "ask":
            outcome = self._answer(body["query"], page_cap)
            answered = {"ask_id": body["ask_id"], "as_of": len(self.ledger), "outcome": outcome}
            socket.replies.append({"answered": answered})
        else:
            self._take_command(socket, *body.popitem())

    def finish(self, key):
        """Carry out or refuse a running command, as its `model` or its `task` says."""
        socket, tag, body = self.running.pop(key)
        if "refuse" in (body.get("model"), body.get("task")):
            self.refused[key] = refusal("E_INVALID_ARGS", key, key)
            socket.replies.append(self.refused[key])
            return
        self.append(idem=key)
        if tag == "dispatch":
            socket.replies.append({"accepted": key})

    def publish(self, socket, skip=0, announce=True):
        """Send the next event, after losing up to `skip` of them to lag."""
        seq = min(socket.next_event + skip, len(self.ledger) - 1)
        if seq > socket.next_event and announce:
            first = socket.next_event if socket.had_event else 0
            socket.events.append({"lagged": {"from": first, "to": seq - 1}})
        socket.events.append({"event": self.ledger[seq]})
        socket.next_event, socket.had_event = seq + 1, True

    def _greet(self, socket, hello):
        schema = sw.schema_hash(self.wire_v)
        if (hello["wire_v"], hello["schema"]) != (self.wire_v, schema):
            socket.replies.append(refusal("E_WIRE_MISMATCH", f"the server is v{self.wire_v}"))
            socket.closed = True
            return
        assert hello["token"] == self.token
        welcome = {"wire_v": self.wire_v, "schema": schema}
        if self.ledger:
            welcome |= {"resume_from": len(self.ledger) - 1, "epoch": line_hash(self.ledger[0])}
        socket.replies.append({"welcome": welcome})
        # The first event may be one that the welcome has already counted.
        socket.next_event = max(0, len(self.ledger) - len(self.ledger) % 4)

    def _answer(self, query, page_cap):
        ((tag, body),) = query.items()
        if tag != "history_range":
            return {"answer": {"unavailable": {"query": body}}}
        if not page_cap:
            return refusal("E_BUSY", "history")
        first, last, limit = body["from"], body["to"], max(1, min(body["limit"], 500))
        records = self.ledger[first : last + 1][: min(limit, page_cap)]
        more = first + limit if len(records) == limit and first + limit <= last else None
        return {"answer": {tag: {"from": first, "to": last, "records": records, "next": more}}}

    def _take_command(self, socket, tag, body):
        key = body["idem"]
        if tag == "dispatch":
            self.untyped_arrivals.append(key)
        if key in self.running or key in self.keys_recorded():
            return
        if key in self.refused:
            socket.replies.append(self.refused[key])
        elif not self.proven:
            socket.replies.append(refusal("E_HISTORY_UNPROVEN", key, key))
        else:
            self.running[key] = socket, tag, body
