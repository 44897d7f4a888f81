import io
import socket
import threading
from contextlib import contextmanager, suppress

from PIL import Image
from playwright.sync_api import expect

from tests.support import showcase
from tests.support.browser import Tab
from tests.support.documents import make_pdf

DEPLOY = (
    "\ufeff# Release\r\n\r\nTake care.\r\n\r\n## Freeze\r\n\r\nDeploys are frozen on Fridays.\r\n".encode()
)


def upload(tab, path):
    tab.go("Import")
    tab.page.get_by_label("Choose a folder" if path.is_dir() else "Choose files").set_input_files(path)
    tab.sees("The plan", "h1")


def confirm(tab):
    tab.press("Confirm the import")
    tab.sees("Imported", "h1")


def ask(tab, question):
    tab.go("Ask")
    tab.fill("Your question", question)


def test_import_ask_and_open_the_citation(tab, owner, notes):
    notes.write("ops/deploy.md", DEPLOY)
    notes.write(
        "agreement.pdf", make_pdf(["Supply agreement", f"Deliveries arrive early.\n\n{showcase.AGREEMENT}"])
    )
    notes.write("broken.pdf", b"no PDF")
    notes.write(".gitignore", "drafts/\n")
    notes.write("drafts/idea.md", "Unfinished.")
    tab.sees("Nothing to ask yet")
    upload(tab, notes.path)
    for shown in ("2 new", "named in .gitignore", "corrupt, or not a PDF"):
        tab.sees(shown)
    assert tab.accessibility_faults() == []
    assert not any("idea" in address for address in tab.requests)
    assert list(owner.list_sources()) == []
    confirm(tab)

    ask(tab, "when are deploys frozen")
    tab.sees("Deploys are frozen on Fridays.", "#results")
    tab.page.get_by_text("Why this result").first.click()
    tab.sees("Keywords", ".scores")
    tab.page.get_by_label("Your question").press("Enter")
    tab.sees("current", ".answer")
    tab.page.locator(".answer .cite").click()
    expect(tab.page.locator("#cited")).to_have_text("7Deploys are frozen on Fridays.")
    expect(tab.page.locator("mark")).to_have_count(1)
    with tab.page.expect_download() as download:
        tab.press("Download the original", "link")
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("deploy.md", DEPLOY)

    ask(tab, "how long are shipment records kept")
    tab.page.get_by_role("link", name="notes/agreement.pdf, page 2").first.click()
    picture = tab.context.request.get(tab.page.locator(".sheet").evaluate("image => image.src"))
    colours = Image.open(io.BytesIO(picture.body())).getcolors(1 << 24)
    assert (255, 232, 110) in [colour for _, colour in colours]


def test_a_folder_is_a_complete_inventory_and_a_namesake_can_be_kept_apart(tab, owner, notes):
    for name in "abc":
        notes.write(f"{name}.md", f"The rota of team {name} changes on Mondays.")
    upload(tab, notes.path)
    confirm(tab)
    notes.write("a.md", "The rota of team a changes on Tuesdays.")
    (notes / "b.md").unlink()
    upload(tab, notes.path)
    confirm(tab)
    states = {source.label: source.state for source in owner.list_sources()}
    assert states == {"notes/a.md": "present", "notes/b.md": "missing", "notes/c.md": "present"}
    tab.press("notes/a.md", "link")
    tab.press("Changes", "link")
    tab.sees("Mondays", "del")
    tab.sees("Tuesdays", "ins")

    upload(tab, notes.write("api/README.md", "The API listens on a socket."))
    confirm(tab)
    upload(tab, notes.write("web/README.md", "The shop is a static site."))
    tab.press("These are other files: keep both")
    tab.sees("1 new")
    confirm(tab)
    assert owner.find_sources("README").total == 2


def fact_values(owner):
    return {each.claim.value for each in owner.browse(kind="claim", type="fact").memories}


def test_review_by_keyboard_and_in_bulk(tab, owner, notes, entailer):
    showcase.fill(owner, notes)
    known = fact_values(owner)
    owner.remember("Staging is in Oslo.", subject="staging", key="region", value="Oslo", as_agent=True)
    owner.reject("ontology")
    tab.go("Exceptions")
    tab.sees("4", ".side .count")
    tab.press("Confirm")
    tab.sees("The action is confirmed.")
    for key in "jka":
        tab.page.keyboard.press(key)
    tab.sees("Approved 1.")
    tab.page.keyboard.press("e")
    tab.page.locator("details[open]").get_by_label("Value").fill("MariaDB")
    tab.press("Admit in these words")
    tab.sees("Edited 1.")
    tab.page.get_by_label("Select all").check()
    tab.press("Reject selected")
    tab.sees("Nothing waits for you")
    assert fact_values(owner) - known == {"Frankfurt", "MariaDB"}
    assert owner.list_actions().actions[0].state == "confirmed"


def test_a_double_click_decides_one_action(tab, owner):
    for reader in ("Ana", "Bo", "Cy"):
        owner.request_action(f"Tell {reader} that the shop is closed.", use="external_draft")
    tab.go("Exceptions")
    tab.press("Decline")
    tab.sees("The action is declined.")  # From here on, a notice stands above the buttons.
    box = tab.page.get_by_role("button", name="Confirm").first.bounding_box()
    tab.page.mouse.move(box["x"] + 5, box["y"] + 5)
    for clicks in (1, 2):
        tab.page.mouse.down(click_count=clicks)
        tab.page.mouse.up(click_count=clicks)
        tab.sees("The action is confirmed.")
    assert tab.page.get_by_role("button", name="Confirm").bounding_box() == box
    tab.go("Memory")
    assert sum(address.endswith("/exceptions/action") for address in tab.requests) == 2
    assert sorted(each.state for each in owner.list_actions().actions) == ["confirmed", "declined", "waiting"]


def test_correct_travel_in_time_and_forget(tab, owner):
    about = {"subject": "shop", "key": "package_manager"}
    owner.remember("The shop uses npm.", **about, value="npm", valid_from="2025-01-01")
    tab.go("Memory")
    tab.press("Details", "link")
    tab.press("Correct", "link")
    tab.fill("Reason", "we moved")
    tab.press("Save the correction")
    tab.refused_with("Nothing was changed.")
    expect(tab.page.get_by_label("Reason")).to_have_value("we moved")
    tab.fill("The right value", "pnpm")
    tab.fill("It changed on", "2026-03-10")
    tab.press("Save the correction")
    tab.sees("true from 1 Jan 2025, 01:00 until 10 Mar 2026, 00:00", ".timeline")

    ask(tab, "which package manager does the shop use")
    tab.sees("= pnpm", "#results")
    tab.page.get_by_text("Look at another time").click()
    tab.fill("What was true on", "2025-06-01")
    tab.sees("= npm", "#results")
    tab.fill("What the vault believed on", "2025-06-01")
    tab.sees("No evidence", "#results")

    for animal in ("Otters", "Badgers"):
        owner.remember(f"{animal} live by the river.")
    tab.go("Memory")
    tab.fill("Holding the words", "river")
    tab.sees("2 memories", "#results")
    tab.page.get_by_label("2 memories").check()
    tab.press("Revoke")
    tab.sees("Nothing matches")
    tab.page.get_by_label("Show").select_option("1")
    tab.page.get_by_label("2 memories").check()
    tab.press("Forget")
    tab.fill("to confirm", "yes")
    tab.press("Forget for good")
    tab.refused_with("Nothing was forgotten")
    tab.fill("to confirm", "forget 2")
    tab.press("Forget for good")
    tab.sees("Forgotten", "h1")
    assert owner.browse(words="river", ended=True).total == 0


def test_back_up_restore_and_verify(tab, owner, tmp_path):
    owner.remember("Tea costs three euros.")
    tab.go("Manage")
    tab.press("Backups", "link")
    tab.fill("Backup folder", "relative")
    tab.press("Back up now")
    tab.refused_with("absolute path")
    tab.fill("Backup folder", str(tmp_path / "backups"))
    tab.press("Back up now")
    tab.sees("intact", "table")
    owner.remember("Coffee costs four euros.")
    (backup,) = owner.list_backups(tmp_path / "backups").backups
    tab.press("Restore", "link")
    tab.fill("to confirm", "yes")
    tab.press("Replace the vault")
    tab.refused_with("give the backup's id again")
    tab.fill("to confirm", backup.id)
    tab.press("Replace the vault")
    tab.sees(f"The backup {backup.id} was restored")
    tab.go("Memory")
    tab.sees("1 memory")
    tab.go("Manage")
    tab.page.get_by_role("button", name="Resync search").click()
    tab.sees("in line with the ledger")
    tab.press("Verify the whole vault")
    tab.sees("The vault is intact.")


def test_markup_anywhere_shows_as_text_and_fetches_nothing(tab, owner, notes, url):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script> ![](http://127.0.0.1:9/x.png) {{7*7}}"
    owner.import_paths(notes.write('<img src=y>"&.md', f"# <b>Otters</b>\n\nOtters write {markup}"))
    claim = owner.remember(f"Otters say {markup}", subject="<i>otters", key="<u>say", value=markup).id
    (source,) = owner.find_sources("<img").sources
    pages = ("/?q=otters&answer=1", "/memory", f"/memory/{claim}", f"/sources/{source.id}/text", "/sources")
    for address in (*pages, "/journal"):
        tab.page.goto(url + address)
        tab.sees("<img src=")
        assert tab.page.locator("main :is(img, script, i, u)").count() == 0


@contextmanager
def tunnel(port, target_port):
    """Forwards a loopback port, and cuts every connection as it ends."""
    ends = []

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def accept(listener):
        with suppress(OSError):
            while True:
                pair = listener.accept()[0], socket.create_connection(("127.0.0.1", target_port))
                ends.extend(pair)
                for direction in (pair, pair[::-1]):
                    threading.Thread(target=pump, args=direction, daemon=True).start()

    with socket.create_server(("127.0.0.1", port)) as listener:
        threading.Thread(target=accept, args=(listener,), daemon=True).start()
        yield listener.getsockname()[1]
        for end in (listener, *ends):
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)


def test_a_dropped_tunnel_shows_as_offline_and_recovers(browser, owner, url):
    owner.remember("Otters hold hands.")
    tab, server_port = Tab(browser, timezone_id="UTC"), int(url.rpartition(":")[2])
    with tunnel(0, server_port) as port:
        tab.page.goto(f"http://127.0.0.1:{port}/")
        tab.fill("paste an owner's token", owner.settings.token.get_secret_value())
        tab.press("Sign in")
        tab.sees("1 memory to ask")
        tab.page.wait_for_load_state()
    tab.sees("Offline", "#offline")
    tab.fill("Your question", "otters")
    tab.sees("could not be reached", "[role=alert]")
    with tunnel(port, server_port):
        tab.sees("Otters hold hands.", "#results")
        expect(tab.page.locator("#offline")).to_be_empty()
        tab.press("Sign out")
        tab.sees("memvault open")
    tab.context.close()
