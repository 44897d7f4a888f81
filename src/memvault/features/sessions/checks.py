"""The health of capture: whether sessions still arrive, and whether the model that reads them loads."""

from collections.abc import Iterator

from memvault.core.vault.registry import Examination, HealthCheck, Shown, in_words, is_longer
from memvault.core.vault.vault import OpenVault
from memvault.domain.session import Session, SessionEvent
from memvault.errors import Unavailable


def _has_sessions(vault: OpenVault) -> bool:
    return next(vault.ledger.everywhere(Session), None) is not None


def _session_model(examination: Examination) -> Iterator[str]:
    """A vault of documents alone has no need of it."""
    try:
        if _has_sessions(examination.vault):
            examination.vault.session_model.fetch()
    except Unavailable as cause:
        yield f"{cause}. Sessions get no rulings. Go online."


def _model_in_use(vault: OpenVault) -> str:
    return vault.session_model.name if _has_sessions(vault) else "no session has been captured yet"


def _silence(examination: Examination) -> Iterator[str]:
    vault, now = examination.vault, examination.vault.clock()
    activity = vault.store.activity
    last_at = activity.last_at(SessionEvent, not_under=examination.starting_session)
    if last_at and is_longer(now - last_at, vault.settings.warnings.silent_days):
        silent = f"No session was captured for {in_words(now - last_at)}."
        yield f"{silent} If you used an agent, run `memvault doctor` there."


CHECKS = (
    HealthCheck("session model", Shown.BY_DOCTOR, _session_model, _model_in_use),
    HealthCheck("capture", Shown.AS_WARNING, _silence, topic="silent_capture"),
)
