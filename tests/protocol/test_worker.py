"""The example worker, frame by frame over a real socket."""

import resource
import socket
import time
from contextlib import contextmanager, suppress

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

import sprawl_wire as sw
import stand_in_provider
from sprawl_wire import rules
from support import ROOT, RUN, select
from tests.protocol.programs import PATIENCE_S, TOKEN, house, open_provider, probe, run, worker


class Client:
    def __init__(self, connection):
        self.connection = connection
        self.welcome = self.exchange(sw.hello(TOKEN))

    def send(self, frame):
        self.connection.send(sw.encode(frame))

    def next_frame(self):
        return sw.decode_server(self.connection.recv(PATIENCE_S))

    def exchange(self, frame):
        self.send(frame)
        return self.next_frame()

    def ask(self, query):
        return self.exchange(sw.Ask(ask_id=1, query=query))


@contextmanager
def greeted(url):
    with connect(url, proxy=None, max_size=sw.MAX_FRAME_BYTES) as connection:
        yield Client(connection)


@contextmanager
def served(ledger, **options):
    with worker(ledger, **options) as process, greeted(process.url) as client:
        yield client


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "ledger.jsonl"


@pytest.fixture
def provider():
    with open_provider() as server:
        yield server


@pytest.fixture
def silent():
    """A provider that says nothing unless the test answers for it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_S)
        yield listener


def address_of(listener):
    return f"127.0.0.1:{listener.getsockname()[1]}"


def choose(**fields):
    return select(idem=sw.new_idem(), **fields)


def lines_of(count):
    """A ledger whose odd records are of the run `RUN`."""
    event = None
    for seq in range(count):
        run = {"run": RUN} if seq % 2 else {}
        event = rules.next_event(event, "run_started", {}, t=seq, **run)
        yield event.model_dump_json().encode() + b"\n"


def records_in(ledger):
    return list(rules.read_ledger(ledger.read_bytes()))


def test_a_key_is_carried_out_once_even_across_a_restart(ledger, provider):
    attach, refused = house(provider.address), choose(model="absent")
    with worker(ledger) as process, greeted(process.url) as city, greeted(process.url) as onlooker:
        assert (city.welcome.resume_from, city.welcome.epoch) == (None, None)
        city.send(attach)
        event = city.exchange(attach)
        assert (event.idem, onlooker.next_frame()) == (attach.idem, event)
        refusal = city.exchange(refused)
        assert refusal.request == refused.idem
        assert city.exchange(select(idem=refused.idem)) == refusal
        assert onlooker.ask(sw.KnownHosts()).outcome == rules.answer_known_hosts()
    with served(ledger) as city:
        epoch = rules.Book.replay(ledger.read_bytes()).epoch
        assert (city.welcome.resume_from, city.welcome.epoch) == (0, epoch)
        city.send(attach)
        selected = city.exchange(choose(model="listed"))
        assert (selected.seq, rules.read_payload(selected).context_tokens) == (1, 4096)
        assert city.ask(sw.EndpointView()).as_of == 2
    assert records_in(ledger) == [event, selected]
    assert stand_in_provider.SECRET not in ledger.read_text()


def test_after_a_restart_a_selection_reads_the_providers_figures_again(ledger, provider):
    with served(ledger) as city:
        city.exchange(house(provider.address))
        city.exchange(house(provider.address, name="annex", named=["listed", "unlisted"]))
    provider.team = "another"
    with served(ledger) as city:
        assert "401" in city.exchange(choose(model="listed")).subject
        assert city.exchange(choose(endpoint="annex", model="unlisted")).kind == "model_selected"
        provider.team = None
        for name in ("house", "annex"):
            selected = city.exchange(choose(endpoint=name, model="listed"))
            assert rules.read_payload(selected).context_tokens == 4096


def test_it_serves_history_from_a_file_that_an_editor_saved(ledger):
    text = b"".join(lines_of(600)).replace(b"\n", b"\r\n\r\n").rstrip()
    ledger.write_bytes(b"\xef\xbb\xbf" + text)
    records = tuple(records_in(ledger))
    with served(ledger) as city:
        for first, last, limit, wanted, more in [
            (0, 2**64 - 1, 9999, records[:500], 500),
            (500, 2**64 - 1, 500, records[500:], None),
            (3, 4, 0, records[3:4], 4),
            (3, 4, 2, records[3:5], None),
            (600, 700, 9, (), None),
        ]:
            page = city.ask(sw.HistoryRange(from_=first, to=last, limit=limit)).outcome
            assert (page.records, page.next) == (wanted, more)
        for query, wanted, earlier in [
            (sw.History(limit=2), records[598:], 598),
            (sw.History(before=2, limit=9), records[:2], None),
            (sw.RunHistory(run=RUN, before=9, limit=2), records[5:8:2], 5),
            (sw.RunHistory(run=RUN, before=5, limit=9), records[1:4:2], None),
        ]:
            assert city.ask(query).outcome == sw.HistoryAnswer(records=wanted, earlier=earlier)
    assert ledger.read_bytes().endswith(b"}\n")


def test_it_goes_on_from_a_ledger_that_the_first_release_wrote(ledger, provider):
    ledger.write_bytes((ROOT / "tests/stored/ledger-0.1.0.jsonl").read_bytes())
    old = records_in(ledger)
    with served(ledger) as city:
        assert (city.welcome.resume_from, city.welcome.epoch) == (old[-1].seq, old[1].prev)
        new = city.exchange(house(provider.address, name="new"))
        assert list(city.ask(sw.History(limit=99)).outcome.records) == [*old, new]
    assert records_in(ledger) == [*old, new]


def test_a_failed_write_is_rolled_back_and_refused(ledger, provider):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    long = house(provider.address, named=["model " * 400])
    with served(ledger, preexec_fn=fill_the_disk) as city:
        first = city.exchange(house(provider.address))
        refusal = city.exchange(long)
        assert (refusal.code, refusal.request) == ("E_STORAGE_FATAL", long.idem)
        second = city.exchange(choose())
    assert records_in(ledger) == [first, second]


def test_damage_before_the_tail_stops_it_and_nothing_is_cut(ledger):
    first, _, third, last = lines_of(4)
    ledger.write_bytes(damaged := first + third + last[:40])
    done = run("worker", ledger)
    assert (done.returncode, done.stdout, ledger.read_bytes()) == (1, "", damaged)
    assert "line 2" in done.stderr


def test_a_second_worker_on_one_ledger_is_refused(ledger):
    with worker(ledger):
        done = run("worker", ledger)
    assert (done.returncode, done.stderr.split(":")[0]) == (1, "E_LEDGER_HELD")


def test_silent_providers_block_nothing_else(ledger, provider, silent):
    with served(ledger) as city:
        for _ in range(8):
            city.send(probe(address_of(silent)))
        assert city.ask(sw.EndpointView()).as_of == 0
        assert city.exchange(house(provider.address)).kind == "endpoint_attached"
        assert city.exchange(choose()).kind == "model_selected"


def test_a_command_outlives_its_socket_and_meets_the_book_of_that_time(ledger, provider, silent):
    slow = house(address_of(silent))
    with worker(ledger) as process:
        with greeted(process.url) as city:
            city.send(slow)
            request, _ = silent.accept()
        with request, greeted(process.url) as city:
            city.exchange(house(provider.address))
            city.exchange(choose(model="m"))
            request.recv(65536)
            request.sendall(b'HTTP/1.0 200 OK\r\n\r\n{"data":[{"id":"not m"}]}')
            request.shutdown(socket.SHUT_WR)
            for _ in range(PATIENCE_S * 10):  # A repeat gets nothing until the first has ended.
                city.send(slow)
                with suppress(TimeoutError):
                    refusal = sw.decode_server(city.connection.recv(0.1))
                    break
    assert (refusal.request, len(records_in(ledger))) == (slow.idem, 2)
    assert "drops the model that is chosen" in refusal.subject


def test_a_stranger_is_dropped_however_much_it_talks_and_a_client_is_not(ledger):
    def talk(message, pause):
        with connect(process.url, proxy=None) as stranger:
            for _ in range(100):
                stranger.send(message)
                time.sleep(pause)

    with worker(ledger) as process, greeted(process.url) as city:
        with pytest.raises(ConnectionClosed):
            talk("x" * sw.MAX_FRAME_BYTES, pause=0)
        with pytest.raises(ConnectionClosed):
            talk(b"ignored", pause=0.1)
        large = sw.OtherQuery(tag="document", body="x" * 4_000_000)
        assert city.ask(large).outcome == sw.Unavailable(query="document")
