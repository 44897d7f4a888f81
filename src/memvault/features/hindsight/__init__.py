"""Hindsight: an outside memory server, as a second engine of recall.

Each workspace has a **bank** there, and each memory that is not restricted is one **document** in it. A
**sync** compares what is **wanted**, by the ledger, with Hindsight's **holdings**, and removes before it
sends. It keeps no cursor: Hindsight's own listing is the record, so that no wipe or restore can mislead it.

Nothing flows back but the ids of memories, which the gate then checks. If Hindsight is down or behind, that
is shown, and fails no write and no recall.
"""
