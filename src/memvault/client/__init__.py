"""The owner's machine: the library, its two back ends, and importing from the file system."""
