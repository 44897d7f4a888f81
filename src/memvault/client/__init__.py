"""What runs on the owner's machine, above the vault: the library, and the ways in which agents reach it.

A `Connection` is a workspace and a back end, which is either the vault in this home or a server. `Vault`, in
`library.py`, adds a method for each operation, and behaves the same on both. `mcp/`, `mount/` and `shell/`
serve agents through it, and `setup/` installs them. A client trusts no server's word on its own history,
which `history.py` holds it to. `shortcut.py` is how `recall` and `status` get by without loading any of this.
"""
