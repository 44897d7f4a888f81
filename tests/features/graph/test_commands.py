from typer.testing import CliRunner

from memvault.cli.main import app
from memvault.features.graph.cli import group
from tests.support.graphs import say


def test_every_graph_command_shows_its_answer_as_text(loaded_models, vault):
    say(vault, "Dana", "reports_to", "[red]Omar[/red]", valid_from="2025-01-01")
    say(vault, "[red]Omar[/red]", "home", "Lyon\x1b[2J", valid_from="2024-01-01")
    ran = set()

    def run(command, *arguments):
        ran.add(command)
        done, as_json = (
            CliRunner().invoke(app, ["graph", command, *arguments, *more]) for more in ([], ["--json"])
        )
        assert (done.exit_code, as_json.exit_code, as_json.output[0]) == (0, 0, "{"), done.exception
        assert "\x1b[2J" not in done.output
        return " ".join(done.output.split())

    assert "[red]Omar[/red] person 2" in run("entities")
    assert "2 [red]Omar[/red] home Lyon" in run("neighbours", "dana")
    assert "1 of 2 rows" in run("neighbours", "dana", "--limit", "1")
    assert "It has no edges" in run("neighbours", "Zed")
    assert "2025-01-01T00:00:00Z" in run("timeline", "Dana")
    drawn, _, explain = run("paths", "Dana", "[red]Omar[/red]").partition(" memvault graph ")
    assert drawn == "Dana -reports_to-> [red]Omar[/red]"
    assert "It holds. The whole of it is true from 2025-01-01" in run(*explain.split())
    assert "home relation shadow, 1 of 3 claims" in run("ontology")
    assert "memvault review approve rule_" in run("rename", "home", "lives_in")
    assert "'home' would become 'lives_in'" in CliRunner().invoke(app, ["review", "list"]).output
    assert ran == {command.callback.__name__ for command in group.registered_commands}
