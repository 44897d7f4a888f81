import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bench.outcomes import Feedback, simulate
from memvault import Vault
from memvault.cli.main import app
from memvault.core.vault.settings import load_settings
from memvault.domain.outcomes import EpisodeOutcome, Usefulness
from memvault.errors import Forbidden, InvalidInput, NotFound
from memvault.features.backups.restore import restore
from memvault.features.outcomes.api import OPEN_EPISODE, REPORT_OUTCOME, OpenEpisodeRequest, ReportRequest
from tests.support.folders import EXAMPLES, REPOSITORY, every_byte_under
from tests.support.outcomes import attempt, ids
from tests.support.vaults import answer, ledger_length, opened

HANGS = "what do we do when the tests hang?"
REMEDIES = ("run them again", "remove the lock file", "restart the database")


def remedies(vault):
    """Their ids, as they rank at first."""
    for remedy in REMEDIES:
        vault.remember(f"When the tests hang, {remedy}.")
    return ids(vault.recall(HANGS))


def usefulness(vault):
    return {result.id: result.usefulness for result in vault.recall(HANGS).results}


def test_only_what_an_episode_was_served_gains_or_loses(loaded_models, either_vault):
    vault = either_vault
    first, second, third = remedies(vault)
    episode, length = vault.open_episode("Unstick CI").id, ledger_length(vault)
    for _ in range(2):
        vault.recall(HANGS, limit=1, episode=episode)
    vault.recall(HANGS)
    assert ledger_length(vault) == length
    assert [memory.id for memory in vault.show_episode(episode).served] == [first]

    report = vault.report_outcome(episode, "failure")

    assert [(memory.id, memory.credited) for memory in report.served] == [(first, True)]
    assert usefulness(vault) == {first: Usefulness(failures=1, score=-0.333333), second: None, third: None}
    assert [(each.task, each.outcome) for each in vault.list_episodes().episodes] == [
        ("Unstick CI", "failure")
    ]


def test_what_helps_rises_and_every_receipt_still_replays(vault, clock):
    first, second, third = remedies(vault)
    before, then = vault.recall(HANGS), clock.advance(hours=1)
    clock.advance(hours=1)
    attempt(vault, HANGS, "failure", used=[first, second])
    attempt(vault, HANGS, "success", times=4, used=[third])
    between = vault.recall(HANGS, explain=True)
    attempt(vault, HANGS, "failure", times=9, used=[third])

    assert ids(between) == [third, first, second]
    assert between.results[0].explanation.parts["usefulness"] == pytest.approx(0.1 * 4 / 6, abs=1e-4)
    assert ids(vault.recall(HANGS)) == ids(vault.recall(HANGS, known_at=then)) == [first, second, third]
    vault.rebuild()
    assert [vault.replay(reply.receipt).outcome for reply in (before, between)] == ["exact", "exact"]
    assert vault.verify().ok


def test_until_an_outcome_is_reported_every_answer_is_the_same(vault, monkeypatch):
    vault.import_paths(EXAMPLES)
    questions = ("when are deploys frozen?", "who is on the team?", "database decision", "violin tuning")

    def answers(**options):
        return [answer(vault.recall(question, explain=True, **options)) for question in questions]

    plain, episode = answers(usefulness=False), vault.open_episode("Ship it").id
    with monkeypatch.context() as patched:  # So it holds for any memories: the ranker is given no such part.
        patched.delattr("memvault.core.recall.selection.Selector._lift")
        assert answers() == answers(episode=episode) == plain
    vault.report_outcome(episode, "failure")
    assert answers() != plain
    scores = [
        [(r["id"], r["score"]) for r in each["results"]] for each in (*plain, *answers(usefulness=False))
    ]
    assert scores[:4] == scores[4:]


def test_usefulness_is_not_truth(vault, clock):
    old = vault.remember("We use npm.", subject="shop", key="package_manager", value="npm").id
    before = vault.inspect(old)
    attempt(vault, "package manager", "success", times=5)
    vault.consolidate()
    assert vault.inspect(old) == before
    assert vault.recall("violin tuning").state == "no_evidence"

    clock.advance(days=1)
    new = vault.remember("We use pnpm.", subject="shop", key="package_manager", value="pnpm").id
    attempt(vault, "package manager", "failure", times=5)
    assert [(each.id, each.status) for each in vault.recall("package manager").results] == [(new, "fresh")]


def test_a_useful_passage_stays_below_its_update_and_gains_nothing_once_stale(vault, clock, notes):
    question = "which package manager do we use?"
    vault.import_paths(notes.write("march.md", "We use npm as our package manager."))
    (old,) = ids(vault.recall(question))
    attempt(vault, question, "success", times=5)
    clock.advance(days=1)
    vault.import_paths(notes.write("april.md", "We switched to pnpm as our package manager."))
    new = ids(vault.recall("pnpm"))[0]
    assert ids(vault.recall(question)) == [new, old]

    claim = vault.remember("We use npm.", subject="shop", key="manager", value="npm", cites=old).id
    vault.retract(claim)
    [stale] = (each for each in vault.recall(question, explain=True).results if each.id == old)
    assert (stale.status, "usefulness" in stale.explanation.parts) == ("stale", False)


def test_usefulness_lifts_no_gate_and_a_report_shows_nothing_withheld(owner, agent_with):
    agent = agent_with()
    hidden, revoked, plain = remedies(owner)
    attempt(owner, HANGS, "success", times=4, used=[hidden, revoked])
    owner.consolidate()
    episode = agent.open_episode("Unstick CI").id
    agent.recall(HANGS, episode=episode)
    owner.classify(owner.inspect(hidden).memory.citations[0].source_id, sensitivity="high")
    owner.revoke(revoked)

    assert ids(agent.recall(HANGS)) == [plain]
    assert [memory.id for memory in agent.report_outcome(episode, "failure").served] == [plain]
    assert usefulness(owner)[hidden].failures == 0


def test_an_episode_is_its_openers_and_moves_only_what_that_token_may_write(owner, agent_with):
    remedies(owner)
    owner.share()
    owner.workspace = "project-shop"
    agent, other, reader = agent_with(agent=True), agent_with("other"), agent_with("reader", write=False)
    episode = agent.open_episode("Unstick CI").id
    agent.recall(HANGS, episode=episode, include_shared=True)

    with pytest.raises(Forbidden, match="write"):
        reader.open_episode("Anything")
    for call in (
        other.show_episode,
        lambda e: other.report_outcome(e, "failure"),
        lambda e: other.recall("x", episode=e),
    ):
        with pytest.raises(NotFound, match="no episode"):
            call(episode)
    assert (len(other.list_episodes().episodes), len(owner.list_episodes().episodes)) == (0, 1)
    report = agent.report_outcome(episode, "failure")
    assert [(memory.credited, memory.usefulness) for memory in report.served] == [(False, None)] * 3
    assert "only reads" in report.notices[0]


def test_bad_reports_are_refused_and_lose_nothing(vault):
    first, second, _ = remedies(vault)
    opening = OpenEpisodeRequest(task="Log in with DB_PASSWORD=canary-71")
    [(episode, task)] = {
        (e.id, e.task) for e in (vault.backend.call(OPEN_EPISODE, opening) for _ in range(2))
    }
    assert "canary" not in task
    vault.recall(HANGS, limit=1, episode=episode)
    with pytest.raises(InvalidInput, match=f"not served {second}"):
        vault.report_outcome(episode, "success", used=[first, second])
    with pytest.raises(InvalidInput, match="outcome"):
        vault.report_outcome(episode, "fine")

    report = ReportRequest(episode=episode, outcome="success")
    assert vault.backend.call(REPORT_OUTCOME, report) == vault.backend.call(REPORT_OUTCOME, report)
    for late in (
        lambda: vault.report_outcome(episode, "failure"),
        lambda: vault.recall(HANGS, episode=episode),
    ):
        with pytest.raises(InvalidInput, match="already reported as a success"):
            late()
    assert usefulness(vault)[first] == Usefulness(successes=1, score=0.333333)
    assert "names the episode" in vault.report_outcome(vault.open_episode("Idle").id, "success").notices[0]


def test_a_purge_takes_a_memorys_usefulness_and_the_episodes_that_it_was_served_in(vault, home, tmp_path):
    first, second, _ = remedies(vault)
    reported, other = attempt(vault, HANGS, "success", limit=2).id, vault.open_episode("A canary task").id
    still_open = vault.open_episode("Unstick CI").id
    vault.recall(HANGS, limit=2, episode=still_open)
    assert b"canary" not in every_byte_under(home)
    assert vault.plan_forget(first).episodes == 2

    vault.forget(first, confirm=first)

    assert opened(vault).ledger.latest(Usefulness, first) is None
    for gone in (reported, still_open):
        with pytest.raises(NotFound):
            vault.report_outcome(gone, "success")
    vault.forget(other, confirm=other)
    assert vault.list_episodes().episodes == ()
    assert usefulness(vault)[second].successes == 1
    assert vault.verify().ok


def test_a_restore_brings_back_files_and_their_usefulness_but_not_what_was_purged_since(
    loaded_models, home, tmp_path
):
    with Vault() as vault:
        vault.write_file("/ci/kept.md", "When the tests hang, remove the lock file.")
        vault.write_file("/hr/gone.md", "The quokka sleeps in the boathouse.")
        kept, _ = (attempt(vault, query, "success", limit=1).id for query in (HANGS, "quokka"))
        before, backup = usefulness(vault), vault.create_backup(tmp_path / "backups").id
        vault.forget("hr/gone.md", confirm="hr/gone.md")
    restore(load_settings(home), tmp_path / "backups", backup, backup, None)
    with Vault() as vault:
        paths = [entry.path for entry in vault.list_files(recursive=True).entries]
        assert paths == ["/ci", "/ci/kept.md", "/profile.md"]
        assert ([episode.id for episode in vault.list_episodes().episodes], usefulness(vault)) == (
            [kept],
            before,
        )


def test_a_long_record_can_be_overturned():
    record = Usefulness()
    for outcome in [EpisodeOutcome.SUCCESS] * 500 + [EpisodeOutcome.FAILURE] * 9:
        record = record.after(outcome)
    assert -0.2 < record.score < 0


def test_from_the_command_line(loaded_models):
    def run(*arguments):
        done = CliRunner().invoke(app, arguments)
        assert done.exit_code == 0, done.output
        return done.output

    with Vault() as vault:
        first, *_ = remedies(vault)
    episode = run("episode", "open", "Unstick CI").strip()
    run("recall", HANGS, "--episode", episode)
    assert "no outcome yet" in run("episode", "show", episode)
    report = run("episode", "report", episode, "success", "--used", first)
    assert (report.count("gained: usefulness +0.33"), report.count("unchanged")) == (1, 2)
    assert "Unstick CI" in run("episode", "list")
    assert "usefulness 0.033" in run("recall", HANGS, "--explain")
    assert "usefulness 0.033" not in run("recall", HANGS, "--explain", "--no-usefulness")
    assert "Would promote 0 memories" in run("consolidate", "--dry-run")


def test_in_a_seeded_simulation_feedback_raises_the_rank_of_what_helps(vault):
    figures = {}
    for feedback in (Feedback.NONE, Feedback.USED):
        vault.workspace = feedback.name
        figures[feedback] = simulate(vault, feedback, seed=1, faults=4, rounds=6)
    assert figures[Feedback.USED].mean_rank < 0.75 * figures[Feedback.NONE].mean_rank


def test_the_example_learns_which_remedy_works(embedder):
    done = subprocess.run(
        [sys.executable, REPOSITORY / "examples/outcomes/run.py"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    lines = done.stdout.splitlines()
    assert lines[1] == "1. failure: When the checkout tests hang, run them again."
    assert "Promoted: When the checkout tests hang, remove the stale lock file." in lines
    assert lines[-1] == "The first recall replays: exact"
