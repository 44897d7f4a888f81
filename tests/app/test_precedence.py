import threading

from memvault.app import precedence
from memvault.app.precedence import Precedence


def test_background_work_waits_for_a_question_to_end(monkeypatch):
    monkeypatch.setattr(precedence, "PAUSE_SECONDS_MAX", 60)
    order, done = Precedence(), []
    worker = threading.Thread(target=lambda: done.extend(order.giving_way(range(3))))
    with order.taken():
        worker.start()
        worker.join(0.1)
        assert done == []
    worker.join()
    assert done == [0, 1, 2]


def test_background_work_ends_even_if_questions_never_do(monkeypatch):
    monkeypatch.setattr(precedence, "PAUSE_SECONDS_MAX", 0.01)
    order = Precedence()
    with order.taken():
        assert list(order.giving_way(range(1_000))) == list(range(1_000))
