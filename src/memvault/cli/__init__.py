"""The `memvault` command: its frame, and the commands that belong to no one capability.

`main.py` lists every command, and imports its module only when it is called. A command parses its options,
calls the library, and shows the reply, which `--json` prints as it is. All text goes through `output.py`, so
that stored text never acts on the terminal. `main`, `options`, `output` and `display` load no Pydantic.
"""
