import pytest
from hypothesis import given
from hypothesis import strategies as st

from memvault.domain.admission import Mismatch
from memvault.domain.case import Case
from memvault.models.wording import mismatches_in
from tests.support.cases import case

MOVED = "We moved from npm to pnpm."

UNFAITHFUL = {
    Mismatch.NUMBER: [
        case("Logs are kept for 30 days.", "Logs are kept for 90 days.", "logs/retention/90 days"),
        case("La démo est mardi.", "La démo est jeudi.", "démo/day/jeudi"),
    ],
    Mismatch.NAME: [
        case("The bug is in cart.py.", "The bug is in order.py.", "bug/file/order.py"),
        case("Alerts go to Opsgenie.", "Alerts go to PagerDuty.", "alerts/tool/PagerDuty"),
    ],
    Mismatch.NEGATION: [
        case("We never squash commits.", "We squash commits.", "commits/style/squash", quote="squash"),
        case("Le cache est partagé.", "Le cache n'est pas partagé.", "cache/shared/false"),
    ],
    Mismatch.HEDGE: [
        case("Maybe the cache is stale.", "The cache is stale.", "cache/state/stale", quote="is stale"),
        case("Sam wants to get a dog.", "Sam has a dog.", "Sam/pet/dog"),
        case("Si Zoé signe, le bail est acquis.", "Le bail est acquis.", "bail/state/acquis"),
    ],
    Mismatch.QUESTION: [case("Is the cache shared?", "The cache is shared.", "cache/mode/shared")],
    Mismatch.SPEAKER: [
        case("I like tabs.", "The user likes tabs.", "user/likes/tabs", speaker="assistant"),
        case("Ann: Hello.\nBob: I like tabs.", "Ann likes tabs.", "Ann/likes/tabs", quote="I like tabs"),
        case("I advise you to rest.", "The user advises rest.", "user/advice/rest", speaker="assistant"),
        case("My brother likes tabs.", "The user likes tabs.", "user/likes/tabs", speaker="user"),
    ],
    Mismatch.SUPERSEDED: [
        case(MOVED, "The team uses npm.", "team/installer/npm"),
        case(MOVED, MOVED, "team/installer/npm"),
        case("I used to use Vim but I like Zed.", "The user uses Vim.", "user/editor/Vim"),
        case("On est passés de Jira à Linear.", "L'équipe utilise Jira.", "équipe/tracker/Jira"),
    ],
    Mismatch.SUBJECT: [case("Ann leads sales. Bob helps.", "Ann leads sales.", "Bob/leads/sales")],
    Mismatch.VALUE: [
        case("Ann leads sales.", "Ann leads sales.", "Ann/leads/support"),
        case("Ann has 2 cats and 3 dogs.", "Ann has 2 cats.", "Ann/cats/3"),
        case("Ann does not drive.", "Ann does not drive.", "Ann/drives/true"),
    ],
}

FAITHFUL = [
    case(MOVED, "The team uses pnpm.", "team/installer/pnpm"),
    case(MOVED, "The team used npm before.", "team/previous_installer/npm"),
    case("I used to use Vim but I like Zed.", "The user likes Zed.", "user/editor/Zed"),
    case("The cap is 12k rows.", "The cap is 12,000 rows.", "cap/rows/12000"),
    case("The demo is at 3 pm.", "The demo is at 15:00.", "demo/time/15:00"),
    case("La démo est le 4 mars 2026.", "The demo is on 4 March.", "demo/date/2026-03-04"),
    case("We don't use mocks.", "The team avoids mocks.", "team/avoids/mocks"),
    case("Maybe Ann leaves.", "Ann might leave.", "Ann/plan/leave"),
    case("It may be slow, but the API uses REST.", "The API uses REST.", "API/style/REST"),
    case("Is the cache shared? Yes.", "The cache is shared.", "cache/mode/shared", quote="cache shared"),
    case("I like tabs.", "Bob likes tabs.", "Bob/likes/tabs", speaker="Bob"),
    case("My wife Ann sings.", "The user is married to Ann.", "user/spouse/Ann", speaker="user"),
    case("It runs on Fly.", "The app Atlas runs on Fly.", "Atlas/host/Fly", context=("Atlas",)),
]


@pytest.mark.parametrize(("found", "claim"), [(kind, one) for kind in UNFAITHFUL for one in UNFAITHFUL[kind]])
def test_an_unfaithful_claim_is_caught_for_its_own_fault(found, claim):
    assert mismatches_in(claim) == (found,)


@pytest.mark.parametrize("claim", FAITHFUL, ids=lambda claim: claim.statement)
def test_a_faithful_paraphrase_passes(claim):
    assert mismatches_in(claim) == ()


@given(claim=st.tuples(*[st.text()] * 4), before=st.text(), quote=st.text().filter(str.strip))
def test_any_text_gets_an_answer(claim, before, quote):
    assert Mismatch.QUOTE not in mismatches_in(Case(*claim, quote, before + quote))
