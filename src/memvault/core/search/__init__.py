"""The search index, the gate and the ranker.

The index follows the ledger in immutable *segments*, which a workspace's *corpus* joins. A *row* is one
wording of a memory, with its terms and vectors, and a *version* is one ledger entry of it. The *gate* says
which rows a caller may be served at one ledger position and time. Signals, statistics and neighbours come
only from those rows, so what is withheld changes no score. The *ranker* adds named parts up to a score, and
breaks ties by id. Nothing here is an authority: saved segments are sealed under a key that each purge
destroys, and any of them can be made again from the ledger.
"""
