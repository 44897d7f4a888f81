import pytest

from memvault.core.recall.engines import engines_for
from memvault.domain.engines import Effort


def chosen(question, effort=Effort.FAST, in_session=False, has_hindsight=True):
    return " ".join(engines_for(question, effort, in_session=in_session, has_hindsight=has_hindsight))


@pytest.mark.parametrize(
    ("question", "engines"),
    [
        ("when are deploys frozen?", "local"),
        ("What's the staging password policy?", "local"),
        ("src/db.py", "local"),
        ("Which database do we use?", "local"),
        ("Where does Ada’s manager live?", "local graph"),
        ("Who leads the team that owns billing?", "local graph"),
        ("In which city is the employer of Ada based?", "local graph"),
        ("what depends on Redis", "local graph"),
        ("What did we just decide?", "working local"),
        ("where did we leave off", "working local"),
        ("the log of the job that failed " * 20, "local"),
    ],
)
def test_the_wording_chooses_the_engines(question, engines):
    assert chosen(question) == engines


def test_deep_asks_every_engine_that_there_is():
    assert chosen("deploys", Effort.DEEP, in_session=True) == "working local graph hindsight"
    assert chosen("deploys", Effort.DEEP, has_hindsight=False) == "local graph"
