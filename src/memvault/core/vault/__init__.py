"""An open vault, and the ways in which work reaches it. Every other capability builds on this one.

`opening.open_vault` makes an `OpenVault` from the **settings**. An **operation** is declared in a
capability's `api.py`, and `dispatch.perform` checks the caller's contract and calls its handler, whatever the
interface. A **job** is prepared from the vault, computed as a **task** that needs none, and committed in one
write. A **follower** keeps a value at the head of the ledger. The **registry** lists the capabilities, and is
how the core calls on a feature without importing it.
"""
