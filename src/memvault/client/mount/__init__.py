"""A workspace's files as a FUSE mount, which goes on working while the vault is out of reach."""
