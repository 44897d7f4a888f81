"""Working out from the whole ledger what is damaged, and what must be withheld on that account.

An entry that is gone or does not open may have been a revocation, a restriction or an end, so no earlier
version of its record is read either. A source or a memory goes whole, with all that is filed under it.
"""

from collections.abc import Iterable, Iterator

from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.clock import NEVER
from memvault.domain.entry import Record
from memvault.domain.memory import Vectors
from memvault.domain.recovery import Findings, Loss, record_name
from memvault.domain.source import Source
from memvault.store.chain import Header, Row, hashes_before, link
from memvault.store.chain_check import Fault, Problem, chain_faults, sound_records
from memvault.store.database import Database
from memvault.store.keyring import Keyring
from memvault.store.last_versions import lost_versions

_WHOLE_KINDS = tuple(kind.entry_kind for kind in (Source, *MEMORY_KINDS))
_UNFOUNDED = f"""SELECT subject FROM (
        SELECT subject FROM entries WHERE kind = '{Vectors.entry_kind}'
        UNION SELECT subject FROM keyring WHERE subject GLOB 'src_*' AND wrapped IS NOT NULL) AS needing
    WHERE NOT EXISTS (SELECT 1 FROM entries WHERE subject = needing.subject AND kind IN {_WHOLE_KINDS})
    UNION SELECT subject FROM entries AS later WHERE kind IN {_WHOLE_KINDS}
    AND replaces IS NOT NULL AND NOT EXISTS (SELECT 1 FROM entries WHERE position = later.replaces)"""


def survey(database: Database, keyring: Keyring, faults: Iterable[Fault] | None = None) -> Findings:
    faults = list(chain_faults(database, keyring, 0, NEVER) if faults is None else faults)
    losses = list(sound_records(database, keyring, Loss))
    given_up = {name: position for position, loss in losses for name in loss.names}
    unreadable = [fault for fault in faults if fault.problem is not Problem.UNLINKED]
    accepted = {position for _, loss in losses for position in loss.positions}
    lost = [each for each in lost_versions(database) if each[-1] not in accepted]
    gone = {position for *_, position in lost}
    doubted, is_traced = list(lost), True
    for fault in unreadable:
        written = fault.row and _as_written(database, fault.row)
        is_traced &= written is not None
        records = [(written.subject, written.kind)] if written else _suspects(database, fault.row)
        doubted += [(subject, kind, fault.position) for subject, kind in records]
    whole = {subject for subject, kind, _ in doubted if kind in _WHOLE_KINDS}
    withheld = {
        record_name(subject, kind): at for subject, kind, at in sorted(doubted) if kind not in _WHOLE_KINDS
    }
    if not is_traced:
        whole.update(subject for (subject,) in database.execute(_UNFOUNDED) if subject not in given_up)
    return Findings(
        entries=tuple(sorted({fault.position for fault in faults} | gone)),
        keys=keyring.damaged_own_keys(),
        withheld=withheld | dict.fromkeys(_with_dependants(database, whole), NEVER),
        given_up=given_up,
        unreadable=frozenset(fault.position for fault in unreadable) | gone | accepted,
    )


def workspaces_of(database: Database, subjects: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each subject that has an entry in a workspace, with the one that most of its entries name."""
    sql = """SELECT workspace FROM entries WHERE subject = ? AND workspace IN (SELECT subject FROM keyring)
        GROUP BY 1 ORDER BY count(*) DESC"""
    return ((subject, found) for subject in subjects if (found := database.value(sql, (subject,))))


def _as_written(database: Database, row: Row) -> Header | None:
    """Its header, where the chain's hash confirms whose entry it was."""
    previous = set(hashes_before(database, row.header.position))
    for header in _guesses(database, row):
        if any(link(each, header, row.body) == row.hash for each in previous):
            return header
    return None


def _guesses(database: Database, row: Row) -> Iterator[Header]:
    header = row.header
    yield header
    stored = {kind for (kind,) in database.execute("SELECT DISTINCT kind FROM entries")}
    for kind in stored.union(_kinds_under(Record)):  # It may have been the only one of its kind.
        yield header._replace(kind=kind)
    if not database.value("SELECT 1 FROM keyring WHERE subject = ?", (header.subject,)):
        for (subject,) in database.execute("SELECT subject FROM keyring").fetchall():
            yield header._replace(subject=subject)


def _kinds_under(record: type[Record]) -> Iterator[str]:
    for each in record.__subclasses__():
        yield from (getattr(each, "entry_kind", ""), *_kinds_under(each))


def _suspects(database: Database, row: Row | None) -> Iterator[tuple[str, str]]:
    """The record that it names. If that has no key, the name is wrong: then also the one that it replaces."""
    if row:
        yield row.header.subject, row.header.kind
        sql = """SELECT subject, kind FROM entries
            WHERE position = ? AND NOT EXISTS (SELECT 1 FROM keyring WHERE subject = ?)"""
        yield from database.execute(sql, (row.header.replaces, row.header.subject)).fetchall()


def _with_dependants(database: Database, subjects: set[str]) -> set[str]:
    """A source's passages and snapshots, the claims that rest on a memory, and what that memory replaced."""
    found, pending = set(subjects), list(subjects)
    while pending:
        rows = database.execute("SELECT DISTINCT subject FROM entries WHERE parent = ?", (pending.pop(),))
        new = {subject for (subject,) in rows} - found
        found |= new
        pending += new
    return found
