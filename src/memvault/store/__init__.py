"""What is on disk: the ledger, its keys, snapshots and jobs."""
