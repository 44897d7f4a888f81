"""The entry point of the command `memvault`."""

import gc
import sys

INTERRUPTED = 130
OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Loading makes many objects and little garbage, which Python would look for after every 700."""


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        wire = None
        if sys.argv[1:2] == ["mcp"]:
            from memvault.client.mcp.greeting import early_greeting

            wire = early_greeting(sys.argv[2:])
        from memvault.cli.main import run  # Ctrl-C can come while this is still loading.

        run(wire)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
