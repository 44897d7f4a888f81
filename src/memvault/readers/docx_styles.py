"""Tells headings and list items from body text, by a paragraph's properties and its style's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

TITLE_LEVEL = 0

# A built-in style's name is English in every language; its id is not.
_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_CONTENTS_STYLE = re.compile(r"toc ?([1-9])")
_BODY_OUTLINE_LEVEL = 9
_LIST_LEVEL_MAX = 8


@dataclass(frozen=True, slots=True)
class Role:
    heading_level: int | None = None
    """From 1, below `TITLE_LEVEL`."""
    list_level: int | None = None
    """From 0."""


class Styles:
    def __init__(self, definitions: Iterable[Element]) -> None:
        self._by_id = {style.get("styleId"): style for style in definitions if style.tag == "style"}

    def role_of(self, paragraph: Element) -> Role:
        lineage = list(self._lineage(paragraph))
        return Role(_heading_level(lineage), _list_level(lineage))

    def _lineage(self, paragraph: Element) -> Iterator[tuple[str, Element]]:
        """The paragraph, its style and that style's ancestors, each with its name in lower case."""
        yield "", paragraph
        seen = set()
        style_id = _value(paragraph, "pPr/pStyle")
        while style_id and style_id not in seen:
            seen.add(style_id)
            style = self._by_id.get(style_id, Element("style"))
            yield (_value(style, "name") or style_id).lower(), style
            style_id = _value(style, "basedOn")


def _heading_level(lineage: Iterable[tuple[str, Element]]) -> int | None:
    for name, element in lineage:
        if name == "title":
            return TITLE_LEVEL
        if name == "subtitle":  # Often based on the title's style.
            return None
        if heading := _HEADING_STYLE.fullmatch(name):
            return int(heading[1])
        if (level := _number(element, "pPr/outlineLvl")) is not None:
            return level + 1 if level < _BODY_OUTLINE_LEVEL else None
    return None


def _list_level(lineage: Iterable[tuple[str, Element]]) -> int | None:
    for name, element in lineage:
        if contents := _CONTENTS_STYLE.fullmatch(name):
            return int(contents[1]) - 1
        if (list_id := _number(element, "pPr/numPr/numId")) is not None:
            return min(_number(element, "pPr/numPr/ilvl") or 0, _LIST_LEVEL_MAX) if list_id else None
    return None


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val")


def _number(element: Element, path: str) -> int | None:
    value = _value(element, path)
    return int(value) if value and value.isdecimal() else None
