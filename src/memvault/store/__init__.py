"""A vault on disk: the ledger, its keys, the snapshots and the jobs. All SQL is here.

The **ledger** is append-only and hash-chained over its ciphertext. Each **entry** is one version of a record,
sealed with the key of its **subject**. The **keyring** holds those keys outside the ledger, so a purge
destroys a key and the chain still verifies. **Markers** are the few values that change in place. What
**damage** puts in doubt is withheld, as if it had been purged, until it is mended or given up.

`store.Store` opens the parts together. It knows nothing of operations, models or backup folders.
"""
