"""The virtual shell: bash over a workspace's files, for agents with no mount.

Each command is interpreted by bashkit in a child process, which holds neither vault nor token. It asks its
parent for every file, and the parent answers with the ordinary file operations.
"""
