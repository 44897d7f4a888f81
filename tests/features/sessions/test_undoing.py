RABBIT = "We decided to use RabbitMQ for the ferry job queue."
TABLE = "Build the ferry job queue on a plain Postgres table."
QUESTION = "What does the ferry job queue use?"


def recalled(vault, **options):
    vault.run_jobs()
    return {result.text for result in vault.recall(QUESTION, **options).results}


def test_a_turn_that_is_undone_after_its_capture_is_history_only(vault, talk):
    session = talk("s")
    rewound = session.event("prompt", RABBIT)
    vault.capture([rewound])
    assert RABBIT in recalled(vault)
    session.send("prompt", TABLE)
    vault.capture([rewound | {"undone": True}])
    vault.capture([rewound])  # A late spool.
    assert recalled(vault) == {TABLE}
    assert RABBIT in recalled(vault, as_of=rewound["time"])
    assert vault.list_sessions().sessions[0].goal == TABLE
    assert "RabbitMQ" not in session.context("compaction").text + talk("next").context("start").text


def test_a_rewind_undoes_the_turns_since_the_time_that_it_names(vault, talk):
    session = talk("s").send("prompt", TABLE)
    rewound = session.event("prompt", RABBIT)
    vault.capture([rewound])
    session.send("reply", "RabbitMQ is wired into the ferry job queue.")
    session.send("rewind", undoes_from=rewound["time"])
    assert recalled(vault) == {TABLE}


def test_a_turn_that_arrives_undone_never_stands(vault, talk):
    talk("s").send("prompt", RABBIT, undone=True).send("prompt", TABLE)
    assert recalled(vault) == {TABLE}


def test_the_latest_copy_of_a_conversation_says_which_branch_stands(vault, talk):
    session = talk("s")
    branches = {text: session.event("prompt", text) for text in (RABBIT, TABLE)}
    for shown, month, standing in ((TABLE, 2, TABLE), (RABBIT, 3, RABBIT), (TABLE, 2, RABBIT)):
        as_of = {"undone_as_of": f"2026-0{month}-01T00:00:00Z"}
        vault.capture([event | as_of | {"undone": text != shown} for text, event in branches.items()])
        assert recalled(vault) == {standing}
