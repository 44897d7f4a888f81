"""Looking for damage that nothing has met yet, and saying what stands. No message holds content."""

from memvault.app.vault import OpenVault
from memvault.domain.damage import WAY_OUT
from memvault.domain.source import Snapshot


def look_for_damage(vault: OpenVault) -> None:
    """Reads every entry and every snapshot file. What it finds is noted."""
    vault.store.damage.survey()
    for entry in vault.ledger.everywhere(Snapshot):
        vault.store.snapshots.is_sound(entry.subject, entry.record.reader)


def damage_warning(vault: OpenVault) -> str | None:
    store, findings = vault.store, vault.store.damage.findings()
    counts = {
        "ledger entries": len(findings.entries),
        "keys": len(findings.keys),
        "snapshot files": len(store.snapshots.damaged_files()),
        "jobs": store.jobs.count_damaged(),
    }
    if not any(counts.values()):
        return None
    listed = ", ".join(f"{what}: {count:,}" for what, count in counts.items() if count)
    cost = " What they may have changed is withheld." if findings.withheld else ""
    return f"The vault is damaged ({listed}).{cost} {WAY_OUT}"
