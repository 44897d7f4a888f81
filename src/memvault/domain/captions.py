"""How a citation's place and a memory's usefulness are worded.

Their models say this of themselves. It stands apart, since `memvault recall` shows them without Pydantic.
"""

from collections.abc import Sequence


def locator_caption(
    lines: Sequence[int] | None, page: int | None, section: str | None, message: str | None
) -> str:
    first, last = lines or (None, None)
    parts = (
        message and f"message {message}",
        page and f"page {page}",
        first and (f"line {first}" if first == last else f"lines {first}-{last}"),
        section and f"§ {section}",
    )
    return ", ".join(str(part) for part in parts if part)


def usefulness_caption(score: float, successes: int, failures: int, promoted: bool) -> str:
    record = f"usefulness {score:+.2f}, from {successes} success(es) and {failures} failure(s)"
    return f"{record}, promoted" if promoted else record
