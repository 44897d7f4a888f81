"""Exports: the whole vault, unsealed, as a folder that people can read and an empty vault can load.

An export is **pinned** to the ledger's length at its start, and fetched in pages, so writes go on meanwhile
and a server keeps nothing about it. A purge stops it. Secrets are masked unless asked for, and whatever was
computed from purged text gets a **pseudonym**, so that an export confirms no guess.

Its signed **manifest** is written last, and vouches for every other file. A **load** is one transaction,
which commits only if the whole vault then verifies. `serving` and `loading` run beside the vault; `writing`
and `uploading` run beside the folder.
"""
