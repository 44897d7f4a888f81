import gc
import sys

INTERRUPTED = 130
OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Loading makes many objects and little garbage, which Python would look for after every 700."""


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from memvault.cli.main import run  # Ctrl-C can come while this is still loading.

        run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
