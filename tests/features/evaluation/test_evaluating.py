import json

import pytest

from memvault.errors import InvalidInput
from memvault.features.evaluation.client import read_trials
from tests.support.folders import EXAMPLES


def test_golden_questions_are_scored_on_the_workspace(cli, notes):
    cli("import", EXAMPLES, "--yes")
    golden = [
        {"question": "when are deploys frozen?", "evidence": ["notes/ops/deploy.md", "absent.md"]},
        {"question": "how is a violin tuned?", "evidence": []},
    ]
    scored = cli.json("eval", notes.write("golden.json", json.dumps(golden)))
    assert (scored["recall"], scored["first"], scored["silence"]) == (0.5, 1, 1)
    lines = "\r\n".join(map(json.dumps, golden)).encode("utf-16")
    assert "missed absent.md" in cli("eval", notes.write("golden.jsonl", lines)).stdout


def test_benchmark_files_bring_their_conversations_and_leave_the_vault_alone(cli, notes):
    turns = [
        {"speaker": "Ines", "dia_id": "D1:1", "text": "Look!", "blip_caption": "a red kayak"},
        {"speaker": "Tom", "dia_id": "D1:2", "text": "I bake rye bread."},
    ]
    locomo = {
        "conversation": {
            "speaker_a": "Ines",
            "session_1": turns,
            "session_1_date_time": "1:56 pm on 8 May, 2023",
        },
        "qa": [
            {"question": "What colour is the kayak?", "evidence": ["D1:1; D9:9"], "category": 4},
            {"question": "What does Ines bake?", "evidence": ["D1:2"], "category": 5},
        ],
    }
    session = [{"role": "user", "content": "I bake rye bread.", "has_answer": True}]
    about = {
        "question": "What do I bake?",
        "haystack_dates": ["2023/05/20 (Sat) 02:21"],
        "haystack_sessions": [session],
    }
    longmemeval = [about | {"question_id": name} for name in ("a", "a_abs")]
    for records in ([locomo], longmemeval):
        scored = cli.json("eval", notes.write("public.json", json.dumps(records)))
        assert (scored["questions"], scored["left_out"], scored["recall"]) == (1, 1, 1)
    assert cli.json("status")["workspaces"] == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "must hold objects"),
        ('{"question": "a"', "not JSON"),
        ('{"question": "a", "evidence": []}\n{"question": "b"}', "record 2: evidence"),
        ('{"haystack_sessions": []}', "haystack_dates"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(cli, notes, content, cause):
    assert cause in cli("eval", notes.write("bad.json", content), expect=2).stderr


def test_a_benchmark_field_is_read_for_its_value_or_named(notes):
    def locomo(text):
        turn = {"speaker": "Tom", "dia_id": "D1:1", "text": text}
        conversation = {"session_1": [turn], "session_1_date_time": "8 May 2023"}
        unanswerable = {"question": "Who?", "evidence": "D1:1", "category": "5"}
        return notes.write("l.json", json.dumps({"conversation": conversation, "qa": [unanswerable]}))

    assert [(trial.questions, trial.left_out) for trial in read_trials(locomo("Hello"))] == [([], 1)]
    with pytest.raises(InvalidInput, match="record 1: text: Input should be a valid string"):
        read_trials(locomo(None))
