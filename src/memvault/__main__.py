import gc
import sys

INTERRUPTED = 130
OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""Loading makes little garbage, and at Python's 700 a tenth of a command's time goes to looking for it."""


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from memvault.cli.main import run  # Ctrl-C can come while this is still loading.

        run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
