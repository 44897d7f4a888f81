"""Memory as a filesystem: the operations on a workspace's own files."""
