"""Outcomes: learning from how tasks went, and drawing on what is already known.

An *episode* is one attempt at a task. When its outcome is reported, the memories that were served in it gain
or lose *usefulness*, which recall ranks by. `consolidate` folds duplicate passages and promotes the memories
that keep helping. None of this changes a memory, only how it is served.

`summarize` and `dream` have the provider propose claims that cite memories. Those are a model's words, so
they go through admission even when the owner asked for them.
"""
