"""The durable job table: leases, retries and dead letters. A finished job's row is deleted."""

import json
import os
import secrets
import socket
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from memvault.domain.clock import Calendar, Clock, from_micros, to_micros
from memvault.domain.job import ATTEMPTS_MAX, Job, JobKind, JobState, Priority, retry_delay
from memvault.store.database import Database
from memvault.store.markers import Markers

_LEASED_MARKER = "job leased at"
_PAUSED = "EXISTS (SELECT 1 FROM markers WHERE name = 'paused ' || kind)"
_STATE = f"""CASE WHEN dead THEN 'dead' WHEN lease IS NOT NULL AND due_at > :now THEN 'running'
    WHEN {_PAUSED} THEN 'paused' WHEN due_at <= :now THEN 'waiting'
    WHEN note IS NULL THEN 'scheduled' ELSE 'postponed' END"""
_POSITIONS = "iif(json_valid(CAST(arguments AS TEXT)), CAST(arguments AS TEXT), 'null')"
_FIRST_POSITION = f"json_extract({_POSITIONS}, '$[0]')"
IS_SOUND = f"""(json_type({_POSITIONS}) = 'array' AND kind IN {tuple(map(str, JobKind))}
    AND priority IN {tuple(map(int, Priority))})"""
"""In SQL, whether a job can be read. One that cannot is passed over until it is mended."""
_SELECTED = f"""{IS_SOUND} AND kind IN (SELECT value FROM json_each(:kinds))
    AND priority BETWEEN :most_urgent AND :priority AND (:workspace IS NULL OR workspace = :workspace)
    AND (:through IS NULL OR id > :after AND id <= :through
        OR :source = (SELECT parent FROM entries WHERE position = {_FIRST_POSITION}))"""
_DUE = f"dead = 0 AND due_at <= :now AND NOT {_PAUSED} AND {_SELECTED}"


class JobFilter(NamedTuple):
    """Which jobs a runner or a report is about."""

    kinds: tuple[JobKind, ...] = tuple(JobKind)
    workspace: str | None = None
    priority: Priority = max(Priority)
    """This priority and the more urgent ones."""
    most_urgent: Priority = min(Priority)
    after: int = 0
    through: int | None = None
    """Job ids. Those of one write lie between `last_id` at its start and at its end."""
    source: str | None = None
    """Besides those ids, the jobs that begin with a passage of this source."""


EVERY_JOB = JobFilter()


class JobCount(NamedTuple):
    """How many jobs are of one kind and state, for one reason."""

    kind: JobKind
    state: JobState
    note: str | None
    jobs: int


class Jobs:
    """The job table, which any process may add to and lease from."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._markers = Markers(database)

    def schedule(
        self,
        kind: JobKind,
        workspace: str,
        positions: Sequence[int],
        priority: Priority,
        due_at: datetime | None = None,
    ) -> None:
        """Call inside the write that gives rise to the job."""
        self._database.execute(
            "INSERT INTO jobs (kind, workspace, arguments, priority, due_at) VALUES (?, ?, ?, ?, ?)",
            (kind, workspace, json.dumps(list(positions)), priority, to_micros(due_at) if due_at else 0),
        )

    def last_id(self) -> int:
        """No id is used twice."""
        return int(self._database.value("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'") or 0)

    def lease(self, wanted: JobFilter, duration: timedelta) -> Job | None:
        self._release_orphans()
        self._follow_the_clock_back()
        while self._next_due(wanted):  # An idle poll takes no write lock.
            with self._database.writing():
                job = self._next_due(wanted)
                if job and job.attempts > ATTEMPTS_MAX:
                    self._bury(job.id)
                elif job:
                    self._database.execute(
                        "UPDATE jobs SET lease = ?, holder = ?, due_at = ?, attempts = ? WHERE id = ?",
                        (job.lease, _this_process(), self._in(duration), job.attempts, job.id),
                    )
                    self._markers.set(_LEASED_MARKER, str(self._in()).encode())
                    return job
        return None

    def renew(self, job: Job, duration: timedelta) -> bool:
        """False if the lease has passed to another."""
        sql = "UPDATE jobs SET due_at = ? WHERE id = ? AND lease = ?"
        return self._database.execute(sql, (self._in(duration), job.id, job.lease)).rowcount == 1

    def due_kinds(self, wanted: JobFilter) -> list[JobKind]:
        rows = self._database.execute(f"SELECT DISTINCT kind FROM jobs WHERE {_DUE}", self._values(wanted))
        return [JobKind(kind) for (kind,) in rows]

    def unattended_since(self, calendar: Calendar) -> datetime | None:
        """Since when a job has been due with none taken up. It came with the first entry that it names."""
        sql = f"""SELECT due_at, (SELECT recorded_at FROM entries WHERE position = {_FIRST_POSITION}) AS stamp
            FROM jobs WHERE {_DUE}
            AND NOT EXISTS (SELECT 1 FROM jobs WHERE holder IS NOT NULL AND due_at > :now)
            ORDER BY stamp IS NULL, max(due_at, stamp) LIMIT 1"""
        for due_at, stamp in self._database.execute(sql, self._values(EVERY_JOB)).fetchall():
            came_at = self._in() if stamp is None else calendar.time_of(stamp)
            return from_micros(max(due_at, came_at, self._leased_at()))
        return None

    def is_pending(self, kind: JobKind, positions: Sequence[int]) -> bool:
        sql = "SELECT 1 FROM jobs WHERE kind = ? AND arguments = ?"
        return bool(self._database.value(sql, (kind, json.dumps(list(positions)))))

    def cancel(self, kind: JobKind, positions: Sequence[int]) -> None:
        self._database.execute(
            "DELETE FROM jobs WHERE kind = ? AND arguments = ?", (kind, json.dumps(list(positions)))
        )

    def set_paused(self, kind: JobKind, paused: bool) -> None:
        if paused:
            self._markers.set(f"paused {kind}", b"")
        else:
            self._markers.clear(f"paused {kind}")

    def is_paused(self, kind: JobKind) -> bool:
        return self._markers.get(f"paused {kind}") is not None

    def finish(self, job: Job) -> bool:
        """Call inside the write that commits the result. False if the lease has passed to another."""
        sql = "DELETE FROM jobs WHERE id = ? AND lease = ?"
        return self._database.execute(sql, (job.id, job.lease)).rowcount == 1

    def fail(self, job: Job, note: str) -> None:
        self._give_back(job, note, retry_delay(job.attempts), job.attempts, dead=job.attempts >= ATTEMPTS_MAX)

    def release(self, job: Job) -> None:
        """Give a job back without using up one of its attempts."""
        self._give_back(job, None, timedelta(), job.attempts - 1, dead=False)

    def postpone_kind(self, job: Job, note: str, delay: timedelta) -> None:
        """For an outage, which the other waiting jobs of this kind would only meet in turn."""
        with self._database.writing():
            self.release(job)
            self._database.execute(
                "UPDATE jobs SET note = ?, due_at = ? WHERE kind = ? AND dead = 0 AND lease IS NULL",
                (note, self._in(delay), job.kind),
            )

    def retry(self, wanted: JobFilter = EVERY_JOB) -> int:
        """Make dead and postponed jobs due now, and say how many there were."""
        sql = f"""UPDATE jobs SET dead = 0, attempts = 0, due_at = 0, note = NULL
            WHERE lease IS NULL AND note IS NOT NULL AND {_SELECTED}"""
        return self._database.execute(sql, self._values(wanted)).rowcount

    def counts(self, wanted: JobFilter = EVERY_JOB) -> list[JobCount]:
        rows = self._database.execute(
            f"SELECT kind, {_STATE}, note, count(*) FROM jobs WHERE {_SELECTED} GROUP BY 1, 2, 3",
            self._values(wanted),
        )
        return [JobCount(JobKind(kind), JobState(state), note, count) for kind, state, note, count in rows]

    def count_damaged(self) -> int:
        return int(self._database.value(f"SELECT count(*) FROM jobs WHERE NOT {IS_SOUND}"))

    def drop_damaged(self) -> int:
        return self._database.execute(f"DELETE FROM jobs WHERE NOT {IS_SOUND}").rowcount

    def _next_due(self, wanted: JobFilter) -> Job | None:
        """The job as it would be if it were leased now."""
        sql = f"""SELECT id, kind, workspace, arguments, priority, attempts FROM jobs
            WHERE {_DUE} ORDER BY priority, id LIMIT 1"""
        for number, kind, workspace, arguments, priority, attempts in self._database.execute(
            sql, self._values(wanted)
        ).fetchall():
            positions = tuple(json.loads(arguments))
            return Job(
                number,
                JobKind(kind),
                workspace,
                positions,
                Priority(priority),
                attempts + 1,
                secrets.token_hex(8),
            )
        return None

    def _give_back(self, job: Job, note: str | None, delay: timedelta, attempts: int, *, dead: bool) -> None:
        self._database.execute(
            """UPDATE jobs SET lease = NULL, holder = NULL, note = ?, due_at = ?, attempts = ?, dead = ?
            WHERE id = ? AND lease = ?""",
            (note, self._in(delay), attempts, dead, job.id, job.lease),
        )

    def _bury(self, number: int) -> None:
        self._database.execute(
            "UPDATE jobs SET dead = 1, lease = NULL, holder = NULL, note = ? WHERE id = ?",
            ("its runner never finished", number),
        )

    def _release_orphans(self) -> None:
        """A killed process on this machine need not be waited out."""
        held = self._database.execute("SELECT DISTINCT holder FROM jobs WHERE holder IS NOT NULL").fetchall()
        for (holder,) in held:
            if _has_ended(holder):
                sql = "UPDATE jobs SET lease = NULL, holder = NULL, due_at = 0 WHERE holder = ?"
                self._database.execute(sql, (holder,))

    def _follow_the_clock_back(self) -> None:
        """Or each lease and pause would last longer by as much as the clock was set back."""
        if self._leased_at() > self._in():
            with self._database.writing():
                leased_at, now = self._leased_at(), self._in()
                self._database.execute(
                    "UPDATE jobs SET due_at = due_at - ? WHERE lease IS NOT NULL OR note IS NOT NULL",
                    (max(0, leased_at - now),),
                )
                self._markers.set(_LEASED_MARKER, str(min(leased_at, now)).encode())

    def _leased_at(self) -> int:
        return int(self._markers.get(_LEASED_MARKER) or 0)

    def _values(self, wanted: JobFilter) -> dict[str, object]:
        return {**wanted._asdict(), "kinds": json.dumps(wanted.kinds), "now": self._in()}

    def _in(self, delay: timedelta = timedelta()) -> int:
        return to_micros(self._clock() + delay)


def _this_process() -> str:
    return f"{os.getpid()}@{socket.gethostname()}"


def _has_ended(holder: str) -> bool:
    process, _, host = holder.partition("@")
    if host != socket.gethostname():
        return False
    try:
        os.kill(int(process), 0)
    except (ProcessLookupError, PermissionError, ValueError):  # None of these can be our runner.
        return True
    return False
