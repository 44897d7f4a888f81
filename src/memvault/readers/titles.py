"""Tells a document's real title from what programs leave in that field."""

import re

_TITLE_CHARS_MAX = 300
_PLACEHOLDER = re.compile(
    r"""
      \(? (untitled | unknown | unspecified | anonymous | none | no\ title | title) (\ document)? [-\ \d]* \)?
    | (word\ )? document \ ?\d* | (powerpoint\ )? presentation \ ?\d* | slide\ \d+
    | microsoft\ (word | powerpoint | excel)\ -\ .*
    | .* \. (docx? | dvi | html? | indd | md | odt | pdf | pptx? | ps | qxd | rtf | tex | tmp | txt | xlsx?)
    | [\W\d_]*
    """,
    re.IGNORECASE | re.VERBOSE,
)


def real_title(stated: str) -> str | None:
    title = " ".join(stated.replace("\0", "").split())
    return None if len(title) > _TITLE_CHARS_MAX or _PLACEHOLDER.fullmatch(title) else title
