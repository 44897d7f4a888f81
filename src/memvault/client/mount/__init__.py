"""A workspace's files as a FUSE mount, which goes on working while the vault is out of reach.

`fuse.py` calls the `Filesystem`, which works on a `Replica`: the vault's last listing, with this machine's
changes on top. A change is in the sealed spool before it is acknowledged, and stays there until the `Syncer`
has delivered it. A conflict keeps both versions. The vault's own files are cached only in memory.
"""
