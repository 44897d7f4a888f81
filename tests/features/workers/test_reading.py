"""Documents that a worker reads while their upload waits, on a clock that the test moves."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from memvault.core.sources.reading_desk import desk_of
from memvault.core.vault.api import Failure, Fault
from memvault.core.vault.roster import REST
from memvault.domain.job import Lane
from memvault.domain.reading import Format
from memvault.errors import Unreadable
from tests.features.workers.by_hand import ByHand
from tests.support.documents import make_docx
from tests.support.servers import eventually
from tests.support.vaults import opened

TEXT = "The auditors visit in March. Use DB_PASSWORD=canary-71 for their login."


@pytest.fixture
def worker(shared_vault):
    reporting = ByHand(shared_vault, "one")
    reporting.beat()
    return reporting


@pytest.fixture
def own_reads(shared_vault, monkeypatch):
    """The formats of what the server has read itself."""
    sandbox, formats = opened(shared_vault).sandbox, []
    read = sandbox.read
    monkeypatch.setattr(sandbox, "read", lambda content, kind: formats.append(kind) or read(content, kind))
    return formats


@pytest.fixture
def upload(shared_vault, clock):
    """Starts one, and returns once it waits for a worker."""
    with ThreadPoolExecutor() as pool:

        def start(content=None):
            staging = pool.submit(shared_vault.backend.stage, content or make_docx(TEXT), Format.DOCX)
            eventually(desk_of(opened(shared_vault)).untaken)
            return staging

        yield start
        clock.advance(days=1)  # A test that fails must not hang.


def test_a_worker_reads_documents_and_the_server_reads_notes(shared_vault, worker, upload, own_reads):
    staging, stranger = upload(), ByHand(shared_vault, "stranger")
    lease = worker.lease(Lane.READING)
    assert [stranger.finish(lease), worker.finish(lease), worker.finish(lease)] == [False, True, False]
    assert (staging.result().passages, staging.result().secret_count) == (1, 1)

    staging = upload(b"PK, but no more")
    worker.finish(worker.lease(Lane.READING))
    with pytest.raises(Unreadable, match=r"(?i)corrupt|docx|zip"):
        staging.result()
    shared_vault.backend.stage(b"A note.", Format.MARKDOWN)
    assert own_reads == [Format.MARKDOWN]


def with_reading(**changes):
    def spoil(result):
        reading = json.loads(result)["outcome"]
        return json.dumps(
            {"outcome": reading | {name: make(reading[name]) for name, make in changes.items()}}
        )

    return spoil


@pytest.mark.parametrize(
    "spoil",
    [
        lambda result: result[:-9],
        with_reading(secrets=lambda _: []),
        with_reading(passages=lambda each: each * 2),
        with_reading(passages=lambda each: [each[0] | {"end": 999}]),
        with_reading(reader=lambda _: "pdf/1"),
        lambda _: Failure(fault=Fault.WORKER, cause="The process that reads files cannot start."),
    ],
    ids=["cut", "secret unmarked", "overlapping", "beyond the text", "another format", "failed"],
)
def test_after_a_wrong_reading_the_server_reads_it(worker, upload, own_reads, spoil):
    staging = upload()
    lease = worker.lease(Lane.READING)
    worker.finish(lease, spoil(worker.compute(lease)))
    assert (staging.result().passages, staging.result().secret_count, own_reads) == (1, 1, [Format.DOCX])


def test_an_import_waits_in_vain_only_once(shared_vault, worker, upload, own_reads, clock):
    staging = upload()
    clock.advance(seconds=6)
    assert staging.result().passages == 1
    shared_vault.backend.stage(make_docx("Bees swarm in May."), Format.DOCX)
    assert len(own_reads) == 2

    clock.advance(seconds=REST.total_seconds())
    worker.beat()
    staging = upload(make_docx("Granite is an igneous rock."))
    assert worker.finish(worker.lease(Lane.READING))
    assert (staging.result().passages, len(own_reads)) == (1, 2)


@pytest.mark.parametrize(("beats", "is_awaited"), [(0, False), (4, True), (7, False)])
def test_a_reading_is_awaited_while_its_worker_reports_and_within_the_limit(
    worker, upload, clock, beats, is_awaited
):
    staging = upload()
    lease = worker.lease(Lane.READING)
    for _ in range(beats):
        clock.advance(seconds=20)
        worker.beat(lease)
    clock.advance(seconds=20 if beats else 31)
    if is_awaited:
        assert worker.finish(lease)
    assert (staging.result().passages, worker.finish(lease)) == (1, False)


def test_a_worker_of_another_version_reads_nothing(shared_vault, worker, upload):
    upload()
    assert ByHand(shared_vault, "old", version="0.0.1").lease(Lane.READING) is None
    assert worker.lease(Lane.READING)
