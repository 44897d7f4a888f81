"""Pages: the vault as a folder of Markdown, for Obsidian and Git, whose edits flow back in.

A workspace's **outline** follows the ledger. From it and from what the gate allows, a **layout** gives each
memory its page, and the **plan** lists all pages with a **stamp** that changes when one may have. A page's
text is written only when a folder asks for it. A **sync** first takes a folder's edits, as corrections and
notes, and then fetches the pages whose stamps differ. The home's own `pages/` is synced like any other.

Each page's **seal** shows whether it was edited, and only a file that is as a sync wrote it is ever replaced
or removed. Stored text stays text. After a purge, no copy of what went is kept, not even in the trash.
"""
