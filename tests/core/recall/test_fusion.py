from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from memvault.core.recall.engines import fuse
from memvault.core.search.ranking import Hit, Ranking
from memvault.domain.engines import Engine
from memvault.domain.query import Select

SOME_IDS = st.lists(st.sampled_from("abcdefghijklmnopqrst"), unique=True)
OTHERS = [engine for engine in Engine if engine is not Engine.LOCAL]


def fused(local, limit, **proposed):
    hits = [Hit(memory, 0, 1 - place / 100, {}, {}, ()) for place, memory in enumerate(local)]
    entries = {
        Engine(engine): [SimpleNamespace(subject=memory, position=0) for memory in ids]
        for engine, ids in proposed.items()
    }
    return fuse(Select(text="two words", limit=limit, engines=tuple(Engine)), Ranking(hits), entries)[:limit]


def order(*arguments, **proposed):
    return "".join(hit.memory for hit in fused(*arguments, **proposed))


def test_each_engine_has_its_places():
    assert order("abcdefghij", 10, working="W", graph="GH", hindsight="XYZ") == "WaGbHcdeXY"


def test_a_local_hit_that_another_engine_agrees_on_keeps_its_place():
    assert order("abcd", 4, graph="GdH") == "aGdH"


def test_places_that_the_local_hits_leave_empty_are_free():
    assert order("a", 4, hindsight="WXYZ") == "aWXY"


def test_hindsight_never_breaks_a_silence():
    assert order("", 10, hindsight="XYZ") == ""


@given(SOME_IDS, st.integers(1, 12), st.dictionaries(st.sampled_from(OTHERS), SOME_IDS))
def test_the_best_local_hit_stays_and_scores_hold_the_order(local, limit, proposed):
    hits = fused(local, limit, **proposed)
    ids, scores = [hit.memory for hit in hits], [hit.score for hit in hits]
    assert len(set(ids)) == len(ids) >= min(limit, len(local))
    assert set(local[:1]) <= set(ids)
    assert scores == sorted(scores, reverse=True)
    own = [hit.memory for hit in hits if not hit.parts]
    assert own == [memory for memory in local if memory in own]


@given(SOME_IDS, st.integers(1, 12), st.data())
def test_agreement_alone_changes_nothing(local, limit, data):
    same = data.draw(st.permutations(local[:limit]))
    assert fused(local, limit, graph=same, hindsight=same) == fused(local, limit)
