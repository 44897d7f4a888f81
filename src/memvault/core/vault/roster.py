"""A server's workers, and what each holds. All of it is in memory: the job table is what lasts."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from memvault.core.vault.api import WorkerProfile
from memvault.core.vault.provider import Reservation
from memvault.core.vault.settings import WorkerSettings
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import Work
from memvault.domain.clock import Clock
from memvault.domain.job import HOLD_MAX, Job, JobKind, Lane

REST = timedelta(minutes=1)


class Rest(NamedTuple):
    """A pause in which a worker is given no job of one kind, and why."""

    until: datetime
    cause: str


@dataclass
class Member:
    """A worker that has reported, and the kinds of job that it can do."""

    profile: WorkerProfile
    seen_at: datetime
    suited_to: frozenset[JobKind]
    rests: dict[JobKind, Rest] = field(default_factory=dict)
    committed: int = 0

    def resting(self, now: datetime) -> dict[JobKind, Rest]:
        return {kind: rest for kind, rest in list(self.rests.items()) if now < rest.until}

    def kinds(self, now: datetime) -> frozenset[JobKind]:
        return self.suited_to.difference(self.resting(now))


@dataclass
class Assignment:
    """A job that a worker holds."""

    job: Job
    work: Work[Any]
    member: Member
    token_id: str
    read_at: int
    """The ledger's position before the task was made."""
    leased_at: datetime
    renewed_at: datetime
    reservation: Reservation | None = None


class Roster:
    """The workers that report to this server, their assignments, and the calls that they owe an answer."""

    def __init__(self, settings: WorkerSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._lock = threading.RLock()
        self._members: dict[str, Member] = {}
        self._assignments: dict[str, Assignment] = {}
        self._unanswered_since: dict[JobKind, datetime] = {}

    def check_in(self, profile: WorkerProfile, suited_to: frozenset[JobKind]) -> Member:
        with self._lock:
            now = self._clock()
            member = self._members.setdefault(profile.name, Member(profile, now, suited_to))
            member.profile, member.seen_at, member.suited_to = profile, now, suited_to
            return member

    def check_out(self, name: str) -> None:
        with self._lock:
            self._members.pop(name, None)

    def members(self) -> list[Member]:
        with self._lock:
            self._drop_the_silent()
            return list(self._members.values())

    def rest(self, member: Member, kind: JobKind, cause: str) -> None:
        """Or one broken worker would use up the attempts of job after job."""
        member.rests[kind] = Rest(self._clock() + REST, cause)

    def assign(self, job: Job, work: Work[Any], member: Member, token_id: str, read_at: int) -> None:
        with self._lock:
            now = self._clock()
            self._assignments[job.lease] = Assignment(job, work, member, token_id, read_at, now, now)
            # It looked idle while the job was prepared, and may have been called again.
            self.answer(member.kinds(now).intersection(job.kind.lane.kinds))

    def assignment(self, lease: str, token_id: str) -> Assignment | None:
        with self._lock:
            self._drop_the_silent()
            found = self._assignments.get(lease)
            return found if found and found.token_id == token_id else None

    def take_back(self, lease: str, token_id: str) -> Assignment | None:
        with self._lock:
            return self.assignment(lease, token_id) and self._assignments.pop(lease)

    def running(self, member: Member) -> list[JobKind]:
        with self._lock:
            return [each.job.kind for each in self._assignments.values() if each.member is member]

    def call(self, due: Iterable[JobKind]) -> list[Lane]:
        """A lane for each message to send. A call is made again, due jobs or none, until it is answered."""
        with self._lock:
            now, calls = self._clock(), list[Lane]()
            wanted = {*due, *self._unanswered_since}
            for member in self.members():
                idle_for = (wanted & member.kinds(now)) - self._kinds_in_hand(member)
                calls += {kind.lane for kind in idle_for}
                self._unanswered_since = dict.fromkeys(idle_for, now) | self._unanswered_since
            return calls

    def answer(self, kinds: Iterable[JobKind]) -> None:
        with self._lock:
            for kind in kinds:
                self._unanswered_since.pop(kind, None)

    def unanswered(self) -> set[JobKind]:
        """The kinds that workers were called for in vain, while none was at work on them."""
        with self._lock:
            now = self._clock()
            late = {
                kind for kind, since in self._unanswered_since.items() if now - since > self._settings.beat
            }
            return late.difference(*(self._kinds_in_hand(each) & each.kinds(now) for each in self.members()))

    def covered(self) -> set[JobKind]:
        """The kinds that the server leaves to its workers. With none that answers, it runs them itself."""
        with self._lock:
            now = self._clock()
            return {kind for member in self.members() for kind in member.kinds(now)} - self.unanswered()

    def _kinds_in_hand(self, member: Member) -> set[JobKind]:
        """A worker that is busy in a lane asks for that lane's next job by itself."""
        return {kind for running in self.running(member) for kind in running.lane.kinds}

    def _drop_the_silent(self) -> None:
        now = self._clock()
        long_ago = now - self._settings.lease
        self._members = {name: each for name, each in self._members.items() if each.seen_at > long_ago}
        self._assignments = {
            lease: each
            for lease, each in self._assignments.items()
            if each.renewed_at > long_ago and now - each.leased_at < HOLD_MAX
        }


@per_vault
def roster_of(vault: OpenVault) -> Roster:
    return Roster(vault.settings.workers, vault.steady_clock)
