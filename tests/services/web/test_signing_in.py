from playwright.sync_api import expect


def test_a_sign_in_lasts_through_reloads_and_new_tabs_but_not_in_the_cookie_alone(tab, browser, owner, url):
    owner.remember("Otters hold hands.")
    tab.go("Memory")
    tab.page.reload()
    tab.sees("Otters hold hands.")
    tab.go("Sources")
    tab.page.go_back()
    tab.sees("Otters hold hands.")
    second = tab.context.new_page()
    second.goto(f"{url}/memory")
    expect(second.locator("main")).to_contain_text("Otters hold hands.")

    with browser.new_context() as thief:
        thief.add_cookies(tab.context.cookies())
        page = thief.new_page()
        page.goto(f"{url}/memory")
        expect(page.locator("main")).to_contain_text("This browser is not signed in.")
        page.get_by_label("paste an owner's token").fill(owner.create_token("pasted", owner=True).token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("navigation", name="Main")).to_be_visible()
