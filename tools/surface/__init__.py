"""What programs can rely on: its reference pages, its snapshots, and the check that nothing was broken."""
