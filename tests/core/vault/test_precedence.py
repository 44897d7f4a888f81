import threading

from memvault.core.vault import vault as precedence
from memvault.core.vault.vault import Precedence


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


def asking(order, answered):
    def ask():
        with order.in_turn():
            answered.set()

    threading.Thread(target=ask).start()


def test_a_question_waits_its_turn_except_while_a_model_runs(monkeypatch):
    monkeypatch.setattr(precedence, "QUEUE_SECONDS_MAX", 600)
    order, answered = Precedence(), threading.Event()
    with order.in_turn():
        asking(order, answered)
        assert not answered.wait(0.1)
        with order.standing_aside():
            assert answered.wait(60)


def test_a_slow_question_holds_up_no_other_and_leaves_the_turn_free(monkeypatch):
    order, answered, later = Precedence(), threading.Event(), threading.Event()
    with order.in_turn():
        asking(order, answered)
        assert answered.wait(60)
    monkeypatch.setattr(precedence, "QUEUE_SECONDS_MAX", 600)
    asking(order, later)
    assert later.wait(60)
