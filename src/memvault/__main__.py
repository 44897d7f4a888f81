import sys

INTERRUPTED = 130


def main() -> None:
    try:
        from memvault.cli.main import run  # Ctrl-C can come while this is still loading.

        run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
