"""Giving sources their sensitivity, domain and reliability: at import, and later in bulk."""

from collections.abc import Sequence
from typing import Any

from memvault.app.claims.book import claim_book
from memvault.app.dispatch import handles
from memvault.app.unchanged import require_unchanged_source
from memvault.app.vault import OpenVault
from memvault.domain.classification import Reliability
from memvault.domain.classifying import KINDS, by_front_matter, by_rules, covers
from memvault.domain.contract import Caller
from memvault.domain.errors import NotFound
from memvault.domain.files import Author
from memvault.domain.job import Priority
from memvault.domain.reading import Format, Reading
from memvault.domain.source import Source, SourceKind, default_reliability
from memvault.protocol.governing import CLASSIFY, ClassifyReply, ClassifyRequest
from memvault.protocol.importing import Provenance, StagedFile


@handles(CLASSIFY)
def classify(vault: OpenVault, caller: Caller, request: ClassifyRequest) -> ClassifyReply:
    workspace = vault.store.workspace_id(request.workspace)
    with (
        vault.ledger.writing_once("classify", request.workspace, request.idempotency_key) as write,
        claim_book(vault, write, workspace, Priority.AWAITED) as book,
    ):
        sources = [
            e
            for e in vault.ledger.current(Source, workspace)
            if request.pattern == e.subject or covers(request.pattern, e.record.label)
        ]
        if not sources:
            raise NotFound(f"pattern: no source matches {request.pattern!r}. See `memvault source list`.")
        for entry in () if write.is_repeat else sources:
            require_unchanged_source(vault, entry, request.if_unchanged_since)
            if (chosen := entry.record.classified(request.classes)) != entry.record:
                book.source_changed_state(write.revise(entry, chosen))
    return ClassifyReply(sources=tuple(entry.record.label for entry in sources))


def classes_at_import(
    vault: OpenVault,
    file: StagedFile,
    kind: SourceKind,
    given: Provenance,
    known: Source | None,
    reading: Reading,
) -> dict[str, Any]:
    """The owner's choice, now or earlier; else front matter, folder rules, what it had, the defaults."""
    policy = vault.policy
    usual = {
        "sensitivity": known.sensitivity if known else policy.default_sensitivity,
        "domain": known.domain if known else policy.default_domain,
        "reliability": default_reliability(kind, file.format),
    }
    is_owners_file = kind is SourceKind.FILE
    ruled = by_rules(policy.rules, file.label)
    classes = (
        usual
        | ruled
        | by_front_matter(
            reading.properties, ruled if is_owners_file else usual | ruled, is_owners_file=is_owners_file
        )
    )
    if known is None or known.snapshot != file.sha256:  # A copy is as guarded as what it is a copy of.
        for name, least in file.least.given.items():
            classes[name] = max(classes[name], least, key=lambda each: each.rank)
    earlier = {name: getattr(known, name) for name in known.chosen} if known else {}
    chosen = earlier | given.given
    return classes | chosen | {"chosen": tuple(name for name in KINDS if name in chosen)}


def classes_of_own_file(
    vault: OpenVault,
    label: str,
    file_format: Format,
    reading: Reading,
    author: Author,
    known: Source | None,
    taken_from: Sequence[Source],
) -> dict[str, Any]:
    """As at import, but no agent's write, move or copy makes a file less guarded than it was."""
    policy, is_owners = vault.policy, author is Author.OWNER
    usual = {
        "sensitivity": known.sensitivity if known else policy.default_sensitivity,
        "domain": known.domain if known else policy.default_domain,
        "reliability": default_reliability(SourceKind.FILE, file_format),
    }
    ruled = by_rules(policy.rules, label)
    floor = ruled if is_owners else usual | ruled
    classes = usual | ruled | by_front_matter(reading.properties, floor, is_owners_file=is_owners)
    classes |= {name: getattr(known, name) for name in known.chosen} if known else {}
    for least in filter(None, (*taken_from, None if is_owners else known)):
        for name in ("sensitivity", "domain"):
            classes[name] = max(classes[name], getattr(least, name), key=lambda each: each.rank)
    chosen = {name for each in taken_from for name in each.chosen} - {"reliability"}
    chosen.update(known.chosen if known else ())
    if not is_owners:
        classes["reliability"] = Reliability.INFERENCE
        chosen.discard("reliability")
    return classes | {"chosen": tuple(name for name in KINDS if name in chosen)}
