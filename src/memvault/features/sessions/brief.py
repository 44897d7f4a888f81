"""The brief: what a new session is told of its project, within a budget."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from memvault.core.memory.takeaways import WorkspaceTakeaways, personal_parent, takeaways_in, unit_vectors
from memvault.core.recall.usefulness import promoted
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.agents import OUTSIDE_WORKSPACE, PROJECT_WORKSPACE_PREFIX, quoted
from memvault.domain.claim import Claim
from memvault.domain.entry import Entry
from memvault.domain.exchange import Label, Takeaway, Turn
from memvault.domain.freshness import Freshness
from memvault.domain.session import SessionEvent
from memvault.features.sessions.describing import routine_of
from memvault.features.sessions.lines import Audience, Matter, StandingTakeaways, handoff_lines
from memvault.models.risks import risks_in
from memvault.text.strings import estimate_tokens

TOKENS_MAX = 1_600
LENGTH_POWER = 0.3
"""How much a long line must be worthier than a short one, to take its room."""
EVERYWHERE_SURENESS_MIN = 0.55
AGENTS_WORTH = 0.85
CONSIDERED = 150
ONE_HABIT_COSINE_MIN = 0.7
ONE_MATTER_COSINE_MIN = 0.45
TERSE_CHARS = 50
"""So few words of the owner's are never told without the agent's, which say what they meant."""
SESSIONS_FOR_COMMANDS = 20
COMMANDS_MAX = 5
SUCCESSES_MIN = 2
PROMOTED_MAX = 3
PROMOTED_CHARS = 320

_HEADING_AND_WORTH = {
    Label.PERSONAL: ("How the owner wants to be worked with:", 1.2),
    Label.RULE: ("Rules:", 1.15),
    Label.DECISION: ("Decisions:", 1.0),
    Label.GOTCHA: ("Gotchas:", 0.85),
    Label.FACT: ("Facts:", 0.8),
}


class Brief(NamedTuple):
    """The lines of a brief, and the ids of the memories in them."""

    lines: list[str]
    served: list[str]


def brief(audience: Audience) -> Brief:
    helping = _promoted(audience)
    closing = [*_section("Commands that keep working:", _commands(audience)), *handoff_lines(audience)]
    said = [
        *(each for name in audience.workspace_names for each in _of_workspace(audience, name)),
        *_of_other_projects(audience),
    ]
    room = TOKENS_MAX - estimate_tokens("\n".join((*closing, *helping.values())))
    chosen = _fitted(_distinct(said), room)
    served = [memory_id for each, _ in chosen for memory_id in each.ids]
    helping = {memory_id: line for memory_id, line in helping.items() if memory_id not in served}
    newest_first = sorted(chosen, key=lambda pair: pair[0].entry.record.valid_from, reverse=True)
    lines = [
        line
        for label, (heading, _) in _HEADING_AND_WORTH.items()
        for line in _section(heading, [line for each, line in newest_first if each.takeaway.label is label])
    ]
    return Brief([*lines, *_section("Keeps helping:", list(helping.values())), *closing], [*served, *helping])


def _section(heading: str, lines: Sequence[str]) -> list[str]:
    return [heading, *lines] if lines else []


def _worth(takeaway: Takeaway) -> float:
    is_agents = takeaway.turns == (Turn.REPLY,)
    return takeaway.weight * _HEADING_AND_WORTH[takeaway.label][1] * (AGENTS_WORTH if is_agents else 1)


def _of_workspace(audience: Audience, name: str) -> list[Matter]:
    """A shared workspace has much that is no project's business, so only its typed rulings count."""
    vault, is_shared = audience.vault, name != audience.workspace_name
    known = takeaways_in(vault, vault.store.workspace_id(name))
    wanted = [
        entry for entry in _worth_telling(known) if not (is_shared and entry.record.label is Label.FACT)
    ]
    if not wanted:
        return []
    recency = {entry.subject: place / len(wanted) for place, entry in enumerate(wanted)}
    wanted.sort(key=lambda entry: _worth(entry.record) + 0.2 * recency[entry.subject], reverse=True)
    standing = StandingTakeaways(audience.viewer(name), known.by_id)
    said = standing.matters(entry.subject for entry in wanted[:CONSIDERED]).values()
    return [
        each
        for each in said
        if not is_shared or isinstance(each.entry.record, Claim) or _is_personal(each.takeaway)
    ]


def _worth_telling(known: WorkspaceTakeaways) -> Iterator[Entry[Takeaway]]:
    """The firm ones, and a weak one that follows a firm one on its matter: it may be the latest word."""
    firm = [place for place, entry in enumerate(known.entries) if entry.record.is_firm]
    firm.sort(key=lambda place: _worth(known.entries[place].record), reverse=True)
    for entry, nearness in zip(known.entries, known.nearness_to_earlier(firm[:CONSIDERED]), strict=True):
        if entry.record.is_firm or nearness >= ONE_MATTER_COSINE_MIN:
            yield entry


def _is_personal(takeaway: Takeaway) -> bool:
    return takeaway.label is Label.PERSONAL and takeaway.sureness >= EVERYWHERE_SURENESS_MIN


def _of_other_projects(audience: Audience) -> Iterator[Matter]:
    """Only the owner's own sentence on how to be worked with leaves a project."""
    vault, habits = audience.vault, defaultdict[str, dict[str, Entry[Takeaway]]](dict)
    for entry in vault.ledger.children(Takeaway, personal_parent(vault)):
        is_owners = entry.record.turns[:1] == (Turn.PROMPT,)
        if is_owners and entry.workspace != audience.workspace and _is_personal(entry.record):
            habits[entry.workspace or ""][entry.subject] = entry
    names = workspace_names(vault) if habits else {}
    for workspace, by_id in habits.items():
        name = names.get(workspace, "")
        is_project = name.startswith(PROJECT_WORKSPACE_PREFIX) or name == OUTSIDE_WORKSPACE
        if is_project and audience.contract.names(name):
            viewer = audience.viewer(name)
            for each in StandingTakeaways(viewer, by_id).matters(by_id).values():
                if viewer.replacement_of(each.entry) is None:
                    yield Matter(each.entry, each.takeaway.but(turns=(Turn.PROMPT,)))


def _distinct(said: Sequence[Matter]) -> list[Matter]:
    """One line for words that were kept both as said and as restated, and one for each habit."""
    kept: list[Matter] = []
    for each in sorted(
        said, key=lambda each: (each.entry.record.valid_from, not each.takeaway.turns), reverse=True
    ):
        if twin := next((later for later in kept if _is_a_copy(later, each)), None):
            twin.earlier += (earlier for earlier in each.earlier if earlier.entry.subject not in twin.ids)
        else:
            kept.append(each)
    return kept


def _is_a_copy(later: Matter, earlier: Matter) -> bool:
    if later.takeaway.label is earlier.takeaway.label is Label.PERSONAL:
        first, second = unit_vectors([later.takeaway, earlier.takeaway])
        if first @ second >= ONE_HABIT_COSINE_MIN:
            return True
    one, other = (each.entry.record.evidence[0] for each in (later, earlier))
    is_within = (other.excerpt or "") in (one.excerpt or "")
    return one.passage is not None and one.passage == other.passage and is_within


def _fitted(said: Sequence[Matter], room: int) -> list[tuple[Matter, str]]:
    """As many matters as fit, the worthiest first. What room is left goes to the agent's words on each."""
    chosen = []
    room -= estimate_tokens(" ".join(heading for heading, _ in _HEADING_AND_WORTH.values()))
    for each in sorted(
        said,
        key=lambda each: _worth(each.takeaway) / len(each.words(with_echo=False)) ** LENGTH_POWER,
        reverse=True,
    ):
        line = each.line(with_echo=len(each.words(with_echo=False)) < TERSE_CHARS)
        if estimate_tokens(line) < room:
            chosen.append((each, line))
            room -= estimate_tokens(f"{line}\n")
    for index, (each, line) in enumerate(chosen):
        if (more := estimate_tokens(each.line()) - estimate_tokens(line)) <= room:
            chosen[index] = each, each.line()
            room -= more
    return chosen


def _commands(audience: Audience) -> list[str]:
    sessions = islice(audience.other_sessions(), SESSIONS_FOR_COMMANDS)
    counts = {event: count for session in sessions for event, count in session.record.routines.items()}
    events = {e.subject: e.record for e in audience.vault.ledger.latest_each([SessionEvent], counts)}
    successes: Counter[str] = Counter()
    for event_id, count in counts.items():
        event = events.get(event_id)
        if event and not (event.undone or event.revoked) and (command := routine_of(event)):
            successes[command] += count
    repeated = (command for command, count in successes.most_common() if count >= SUCCESSES_MIN)
    return [f"- {quoted(command)}" for command in repeated if not risks_in(command)][:COMMANDS_MAX]


def _promoted(audience: Audience) -> dict[str, str]:
    """Lines by id. They are unasked for, so only what is fresh and looks harmless."""
    ids_by_text: dict[str, str] = {}
    for name in audience.workspace_names:
        if ids := promoted(audience.vault, audience.vault.store.workspace_id(name)):
            viewer = audience.viewer(name)
            for entry in viewer.find_each(ids):
                if viewer.status(entry) is Freshness.FRESH and not risks_in(entry.record.text):
                    ids_by_text.setdefault(entry.record.text, entry.subject)
    first = list(ids_by_text.items())[:PROMOTED_MAX]
    return {memory_id: f"- {quoted(text, PROMOTED_CHARS)}" for text, memory_id in first}
