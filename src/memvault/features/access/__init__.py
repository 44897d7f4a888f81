"""Access: who may read and do what.

A *token* carries a *contract*, which names its rights, workspaces and limits; the ledger holds only the hash
of its secret. A *browser session* stands in for a token, and ends when that is revoked. A *shared* workspace
is read by every session. An *action* is an agent's request to act outside, which the owner confirms for its
exact content and for one use. This package issues and lists all these; the dispatcher and the gate enforce
them, and refuse whatever a contract does not name.
"""
