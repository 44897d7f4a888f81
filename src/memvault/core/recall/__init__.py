"""Finding cited memories, and answering from them.

A *query* is a list of steps, and a *recall* is the shortest one. A request opens one `ReadContext`
(`context`), and `QueryRunner` (`recall`) runs the steps in it. A select step (`selection`) takes the gate's
candidates, ranks them, filters them for their use and presents the finalists. Other *engines* may propose
ids, which pass the same gate. A recall never appends to the ledger: the caller keeps its *receipt*, with
which a *replay* gives the same memories in the same order. An *answer* cites recalled memories in sentences,
and a *derived* claim rests on a query's results.
"""
