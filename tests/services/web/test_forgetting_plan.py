def test_the_plan_lists_each_copy_in_words(tab, owner, url, notes):
    note = owner.remember("Otters hold hands at night.").id
    owner.import_paths(notes.write("otters.md", "They say otters hold hands at night."))
    tab.page.goto(f"{url}/forget?id={note}")
    tab.sees("otters.md, passage: They say otters hold hands at night.")
