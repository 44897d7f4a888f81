"""Memory: what the vault holds to be true, how it gets in, and how it ends.

A *memory* is a *passage*, which is a verbatim slice of a source, or a *claim*, which gives a subject's key a
value. The claims of one subject and key share a *slot*, where a later one supersedes, supports or disputes an
earlier one. A *takeaway* is what the session model reads in a memory, and a *ruling* is the owner's decision
about names, types or a replacement.

Every memory cites evidence, and is written through one `MemoryWriter`, which works out all that follows
before the write commits. The owner's word is admitted at once. Anyone else's waits as a *candidate* until a
verifier has scored it and the policy has decided, and each decision is signed. Nothing is overwritten: a
correction is a new version, and the old one stays in history.

- Writing: `writer`, `timeline`, `catalogue`, `write_requests`.
- Getting in: `passages`, `notes`, `drafts`, `remembering`, `extraction`, `dialogue`, `admission`.
- Staying true: `takeaways`, `replacements`, `sentence_pairs`, `rechecking`, `revocations`, `redating`.
- The owner's say: `corrections`, `review_queues`, `review`, `names`, `rulings`.
- Reading: `views`, `history`, `links`.
"""
