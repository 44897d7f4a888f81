from playwright.sync_api import expect

from tests.support.graphs import say

HOSTILE = "<img src=//example.invalid/x>"


def test_the_picture_travels_in_time_opens_evidence_and_shows_markup_as_text(tab, owner, url):
    page = tab.page
    page.goto(f"{url}/graph")
    expect(page.get_by_text("Nothing is connected yet")).to_be_visible()
    say(owner, "Dana", "works_at", "Acme", valid_from="2024-01-01")
    say(owner, "Dana", "works_at", "Globex", valid_from="2026-02-01")
    say(owner, "Globex", "sponsor", HOSTILE)
    page.get_by_label("Start from").fill("dana")
    picture = page.get_by_role("region", name="The neighbourhood")
    expect(picture.locator(".edge")).to_have_count(2)
    expect(picture).to_contain_text(HOSTILE)
    page.get_by_text("Look at another time").click()
    page.get_by_label("What was true on").fill("2025-01-01")
    expect(picture.locator(".edge")).to_have_count(1)
    picture.get_by_role("link", name="Acme", exact=False).last.click()
    expect(page.get_by_role("heading", name="1 edge around Acme")).to_be_visible()
    picture.get_by_role("link", name="Evidence: Dana works at Acme").locator("text").click()
    expect(page.locator("blockquote").first).to_have_text("Dana works at Acme.")

    owner.rename_term("sponsor", "backer")
    page.goto(f"{url}/exceptions")
    page.get_by_role("button", name="Approve", exact=True).click()
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    assert [term.merged_into for term in owner.ontology().terms if term.name == "sponsor"] == ["backer"]
