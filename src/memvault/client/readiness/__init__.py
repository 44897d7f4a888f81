"""Whether a vault is fit to rely on: its contract, a live run, and the owner's approval."""
