"""Reading the journal of one period."""

from memvault.app.dispatch import handles
from memvault.app.journal.activity import Activity
from memvault.app.journal.summaries import catch_up, lacks_summary, summary_id
from memvault.app.journal.zones import set_summary_zone
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.journal import Happening, Line, Period, Summary, roll_up, zone_named
from memvault.protocol.journal import JOURNAL, JournalReply, JournalRequest


@handles(JOURNAL)
def read_journal(vault: OpenVault, caller: Caller, request: JournalRequest) -> JournalReply:
    workspace, now, zone = (
        vault.store.workspace_id(request.workspace),
        vault.ledger.now(),
        zone_named(request.zone),
    )
    period = Period.around(request.date or now.astimezone(zone).date(), request.span, zone)
    activity = Activity(vault, caller.contract, workspace)
    happenings = activity.between(period.start, period.end)
    is_pending = False
    if vault.provider and vault.ledger.last_position(workspace):
        if caller.contract.is_owner:
            set_summary_zone(vault.store.markers, request.zone)
        is_pending = bool(happenings) and lacks_summary(vault, workspace, period)
        catch_up(vault, workspace)
    stored = vault.ledger.latest(Summary, summary_id(vault, workspace, period))
    return JournalReply(
        span=period.span,
        first_day=period.first_day,
        last_day=period.last_day,
        zone=request.zone,
        finished=period.end <= now,
        summary=shown_summary(stored.record, activity, happenings) if stored else (),
        summary_pending=is_pending,
        sections=roll_up(happenings, period, request.limit),
    )


def shown_summary(summary: Summary, activity: Activity, happenings: list[Happening]) -> tuple[Line, ...]:
    # A model may use a line without citing it, so the caller must be allowed all that it was shown.
    if not all(map(activity.can_see, summary.inputs)):
        return ()
    standing = {cited for each in happenings for cited in each.cites}
    return tuple(sentence for sentence in summary.sentences if standing.issuperset(sentence.cites))
