"""Who may reach a conversation, and how it is saved, backed up and forgotten."""

import json

import pytest

from memvault import Conversations, Vault
from memvault.core.vault.settings import load_settings
from memvault.domain.agents import frame
from memvault.errors import Forbidden, InvalidInput, NotFound
from memvault.features.backups.restore import restore
from tests.support.folders import every_byte_under
from tests.support.forensics import recoverable_text
from tests.support.vaults import opened

pytestmark = pytest.mark.anyio


async def lived_in(chats, name):
    await chats.create(name, persona={"name": "Wombat"}, world={"place": "Numbat Inn"}, time={"day": 4})
    await chats.add_many(name, [{"text": "I live in Lyon. Hello!"}, {"text": "I moved to Quokkaville."}])


async def told(chats, name):
    listed = (await chats.memories(name)).memories
    memories = [
        (each.text, each.state, each.subject, each.said_at, bool(each.superseded_by)) for each in listed
    ]
    return memories, (await chats.context(name, "Where do I live?")).text


async def test_a_conversation_is_seen_from_nowhere_else(chats):
    await lived_in(chats, "other")
    (memory,) = (await chats.recall("other", "Quokkaville", limit=1)).memories
    assert (await chats.context("c", "Quokkaville")).text == ""
    assert not Vault(backend=chats.backend).recall("Quokkaville", include_shared=True).results
    with pytest.raises(NotFound):
        await chats.explain("c", memory.id)
    assert await Conversations(backend=chats.backend, workspace="elsewhere").list() == ()


async def test_contracts_hold_over_rest(loaded_models, server):
    with Vault(url=server.url, token=server.token) as owner:
        tokens = [
            owner.create_token(n, workspaces=["app"], write=n != "reader").token for n in ("a", "b", "reader")
        ]
    async with (
        Conversations(url=server.url, token=server.token, workspace="app") as boss,
        Conversations(url=server.url, token=tokens[0], workspace="app") as app,
        Conversations(url=server.url, token=tokens[1], workspace="app") as other,
        Conversations(url=server.url, token=tokens[2], workspace="app") as reader,
        Conversations(url=server.url, token=tokens[0]) as outside,
    ):
        await lived_in(app, "c")
        await boss.create("diary", sensitivity="high")
        assert [view.name for view in await reader.list()] == ["c"]
        assert "Quokkaville" in (await reader.context("c", "my town")).text
        for call, error in (
            (reader.add("c", "Hello."), Forbidden),
            (other.delete("c"), Forbidden),
            (outside.list(), Forbidden),
            (app.create("secret", sensitivity="high"), Forbidden),
            (app.save("diary"), NotFound),
            (app.add("diary", "Hello."), NotFound),
        ):
            with pytest.raises(error):
                await call
        await app.load("copy", await app.save("c"))
        assert await told(app, "copy") == await told(app, "c")
        await app.delete("c")
        assert [view.name for view in await boss.list()] == ["diary", "copy"]
    body = {"workspace": "app", "conversation": "copy", "messages": [{"text": "x" * 40_000}]}
    assert server.request("POST", "/v1/conversations/add", json=body).status_code == 422


async def test_deleting_leaves_nothing_in_the_vault_its_pages_or_its_backups(chats, inside, home, tmp_path):
    await lived_in(chats, "bilby")
    await chats.load("kept", {"format": 1, "messages": []})
    vault, backups = await inside("bilby"), tmp_path / "backups"
    vault.remember("The dingo is the owner's note.")
    vault.sync_pages()
    vault.create_backup(backups)

    def found():
        text = recoverable_text(opened(vault).store, home, backups)
        return [word in text for word in (b"quokkaville", b"wombat", b"numbat", b"bilby", b"dingo")]

    assert all(found())
    vault.hold("conversation bilby")
    with pytest.raises(Forbidden, match="legal hold"):
        await chats.delete("bilby")
    vault.hold("conversation bilby", False)
    first, again = [await chats.delete("bilby", idempotency_key="1") for _ in range(2)]
    assert (first, first.outstanding, any(found())) == (again, (), False)
    assert vault.verify().ok
    assert vault.workspace not in [each.name for each in vault.status().workspaces]
    await chats.create("bilby")
    assert await told(chats, "bilby") == ([], "")


async def test_a_restore_and_an_export_bring_back_all_but_what_was_deleted(connect, home, tmp_path):
    async with connect() as chats:
        for name in ("kept", "bilby"):
            await lived_in(chats, name)
        vault, before = Vault(backend=chats.backend), await told(chats, "kept")
        backup = vault.create_backup(tmp_path / "backups").id
        await chats.delete("bilby")
        vault.export(tmp_path / "export")
    assert b"bilby" not in every_byte_under(tmp_path / "export")
    restore(load_settings(home), tmp_path / "backups", backup, backup, None)
    with Vault(tmp_path / "loaded") as loaded:
        loaded.load_export(tmp_path / "export")
    for place in (home, tmp_path / "loaded"):
        async with Conversations(place) as chats:
            assert [view.name for view in await chats.list()] == ["kept"]
            assert await told(chats, "kept") == before
            assert (await chats.add("kept", "I live in Bern.")).superseded


async def test_a_large_save_loads_in_parts_and_a_bad_one_not_at_all(chats, monkeypatch):
    monkeypatch.setattr("memvault.features.conversations.client.LOAD_BYTES", 1)
    await lived_in(chats, "game")
    saved = (await chats.save("game")).model_dump_json()
    await chats.load("slot", saved)
    assert await told(chats, "slot") == await told(chats, "game")
    document = json.loads(saved)
    for bad, cause in (
        (saved[:-9], "JSON"),
        (document | {"format": 2}, "format"),
        (document | {"messages": document["messages"] * 2}, "twice"),
        (document | {"knowledge": [{"text": "So.", "cites": ["none"], "judge": "j"}]}, "cites"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            await chats.load("bad", bad)
    assert [view.name for view in await chats.list()] == ["c", "game", "slot"]


async def test_a_recalled_block_in_a_saved_document_is_left_out_and_a_bad_item_is_named_alone(chats):
    await lived_in(chats, "game")
    saved = (await chats.save("game")).model_dump(mode="json")
    saved["messages"][1]["parts"][0]["text"] += frame("Memories.", ["I own a yacht."])
    await chats.load("edited", saved)
    assert await told(chats, "edited") == await told(chats, "game")
    with pytest.raises(InvalidInput, match=r"^messages\.0\.text: must not be empty$"):
        await chats.add("c", "")


async def test_the_owners_correction_and_revocation_reach_the_context(chats, inside):
    wrong, revoked = (await chats.add("c", "I live in Lion. I'm allergic to peanuts.")).memories
    vault = await inside()
    vault.correct(wrong.id, text="I live in Lyon.")
    vault.revoke(revoked.id)
    await chats.load("copy", await chats.save("c"))
    for name in ("c", "copy"):
        assert [memory.text for memory in (await chats.context(name, "Where do I live?")).memories] == [
            "I live in Lyon."
        ]
    assert [each.text for each in (await chats.add("c", "I moved to Oslo.")).superseded] == [
        "I live in Lyon."
    ]


def test_the_commands_save_and_load(cli):
    cli("conversation", "create", "c", "--persona", '{"name": "Mira"}')
    assert "on user: home" in cli("conversation", "add", "c", "I live in Lyon.").stdout
    (cli.directory / "c.json").write_text(cli("conversation", "save", "c").stdout, "utf-8-sig")
    cli("conversation", "load", "copy", "c.json")
    context = cli.json("conversation", "context", "copy", "my city")
    assert (context["persona"]["name"], context["memories"][0]["text"]) == ("Mira", "I live in Lyon.")
