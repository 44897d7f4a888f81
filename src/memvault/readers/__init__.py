"""Turning a file's bytes into a `Reading`: its text, and the passages of that text with their locators.

A vault reads through the `sandbox`, whose child process calls `dispatch`. That applies the limits, calls the
module that is named for the format (`markdown`, `text`, `conversation`, `pdf` or `docx`), and masks the
secrets in titles and labels. `passages` cuts text that was decoded, and `manuscript` text that a reader had
to write out. A passage is always a verbatim slice of the text. What is left out is named in a warning, and a
file that cannot be read raises `Unreadable` with the cause.
"""
