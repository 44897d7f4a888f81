"""Files: a workspace's own files and folders, as the mount, the shell and `memvault file` see them.

A file is a source with a path, and each write is a snapshot of it. Those under the workspace's **memory
paths** are memory, and the rest are only stored. A caller's **tree** holds what it may see, and what it may
not looks like what does not exist. Anyone but the owner reads a file with masks over its secrets and over
what recall would withhold. `/profile.md` is made from current memory at each read.

No version that the writer has not seen is replaced, and nothing that was purged comes back.
"""
