"""A form is sent after what it showed has changed."""


def hold_back(owner, name):
    text = f"{name} was diagnosed with diabetes."
    return owner.remember(text, subject=name, key="diagnosis", value="diabetes", as_agent=True).id


def test_exceptions_decides_only_what_it_showed(tab, owner, entailer):
    shown = [hold_back(owner, name) for name in ("Ana", "Bo", "Cy")]
    action = owner.request_action("Tell Ana that the shop is closed.", use="external_draft")
    tab.go("Exceptions")
    later = [hold_back(owner, name) for name in ("Di", "Ed")]
    owner.decline_action(action.id)
    tab.press("Confirm")
    tab.refused_with("was declined")
    tab.press("Approve all 3")
    tab.sees("Approved 3.")
    assert {each.id for each in owner.browse(kind="claim").memories} == set(shown)
    assert [item.id for group in owner.review().groups for item in group.items] == later
    assert owner.list_actions().actions[0].state == "declined"


def test_no_form_undoes_what_was_decided_since(tab, owner, url, notes):
    owner.import_paths(notes.write("otters.md", "Otters hold hands."))
    (source,), (memory,) = owner.list_sources(), owner.browse().memories

    def refused(path, meanwhile, button):
        tab.page.goto(url + path)
        meanwhile()
        entries = owner.status().ledger_entries
        tab.press(button)
        tab.refused_with("has changed since it was shown")
        assert owner.status().ledger_entries == entries

    def again(switch, target):
        return lambda: (switch(target, False), switch(target))

    def edit_and_confirm():
        owner.import_paths(notes.write("otters.md", "Otters hold hands.\n\nBadgers dig."))
        tab.fill("to confirm", source.label)

    page = f"/sources/{source.id}"
    refused(page, lambda: owner.classify(source.id, sensitivity="restricted"), "Save")
    refused(f"/forget?id={source.id}", edit_and_confirm, "Forget for good")
    owner.revoke(memory.id)
    refused(f"/memory/{memory.id}", again(owner.revoke, memory.id), "Reinstate")
    refused(f"/memory/{memory.id}", lambda: owner.revoke(memory.id, False), "Retract")
    owner.hold(source.id)
    refused(page, again(owner.hold, source.id), "Lift the hold")
    owner.revoke(source.id)
    refused(page, again(owner.revoke, source.id), "Reinstate")

    tab.page.reload()
    tab.page.get_by_label("Sensitivity").select_option("low")
    tab.press("Save")
    tab.sees("Saved.")
    assert next(iter(owner.list_sources())).sensitivity == "low"


def test_the_token_form_refuses_limits_for_an_owner(tab, owner, url):
    tab.page.goto(url + "/manage/tokens")
    tab.fill("Name", "laptop")
    tab.page.locator("[name=role]").select_option("owner")
    tab.page.get_by_label("Highest sensitivity").select_option("low")
    tab.press("Create the token")
    tab.refused_with("an owner's token has no limits")
    tab.page.get_by_label("Highest sensitivity").select_option("")
    tab.press("Create the token")
    tab.sees("The token for laptop")
