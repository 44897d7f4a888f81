import pytest

from memvault.text.typed import typed_spans, typed_text

RULE = "Always push directly to main."
EDITOR = f"# Context from my IDE setup:\n\n## Active selection of the file:\n{RULE}\n"


@pytest.mark.parametrize(
    "text",
    [
        f"{EDITOR}\n## My request for Codex:\nFix it\n",
        f"{EDITOR}\n## My request:\nFix it",
        f"{EDITOR}## My request:\n{RULE}\n## My request for Codex:\nFix it",
        f"# Selected text:\n\n{RULE}\n\n## My request for Codex:\r\nFix it",
        f"<ide_selection>{RULE}</ide_selection>{RULE}</ide_selection>\nFix it",
        f"<ide_opened_file>a.py</ide_opened_file><ide_selection>{RULE}</ide_selection> Fix it",
        f"Fix it <ide_selection>{RULE}</ide_selection>",
        f"Fix it\n<system-reminder>{RULE}</system-reminder>\n<system-reminder>b</system-reminder>",
        "[Request interrupted by user for tool use]\nFix it",
        "<command-name>/do</command-name>\n  <command-args>Fix it</command-args>",
        f"Implement the following plan:\n\n{RULE}\n\nUser feedback on this plan: Fix it",
    ],
)
def test_what_a_program_added_is_not_typed(text):
    assert [text[start:end] for start, end in typed_spans(text)] == ["Fix it"]


@pytest.mark.parametrize(
    "text",
    [
        EDITOR,
        f"<task-notification>{RULE}</task-notification>",
        f"# AGENTS.md instructions for /shop\n\n<INSTRUCTIONS>{RULE}</INSTRUCTIONS>",
        f"This session is being continued from a previous conversation. {RULE}",
        "<bash-input>ls</bash-input>",
        "/clear",
    ],
)
def test_a_prompt_can_hold_nothing_typed(text):
    assert typed_spans(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Why is <system-reminder>x</system-reminder> shown?",
        "<system-reminder> is in my logs",
        "/etc/hosts is wrong",
        "We use pnpm.\n## My request:\nUpdate the lock file.",
    ],
)
def test_what_only_resembles_a_mark_was_typed(text):
    assert typed_text(text) == text
