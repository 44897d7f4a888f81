"""Whether a program that was written against one surface works with another. In doubt, it does not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tools.surface.model import Entry, Schema, Surface

_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_CONTENTS = ("items", "additionalProperties", "propertyNames")
_FORMS = ("format", "contentEncoding", "contentMediaType")
_CHECKED_APART = ("type", "enum", "const", "default", "required", "properties", "prefixItems", *_CONTENTS)
_WIDER = {
    "integer": "number",
    "list": "Sequence",
    "tuple": "Sequence",
    "Sequence": "Iterable",
    "Iterator": "Iterable",
    "dict": "Mapping",
}


def breaks(old: Surface, new: Surface) -> list[str]:
    return [
        f"{name}: {problem}"
        for name, entry in old.entries.items()
        for problem in (_of_entry(old, new, entry, new.entries[name]) if name in new.entries else ["is gone"])
    ]


def _of_entry(old: Surface, new: Surface, before: Entry, after: Entry) -> Iterator[str]:
    for fact, value in before.get("facts", {}).items():
        if (now := after.get("facts", {}).get(fact)) != value:
            yield f"{fact} was {value!r}, and is {now!r}"
    order = before.get("order", [])
    if after.get("order", [])[: len(order)] != order:
        yield f"the positions were {order}, and are {after.get('order', [])}"
    if "takes" in before:
        yield from _Comparison(old, new, True, "input").of(before["takes"], after.get("takes", {}))
    if "gives" in before:
        yield from _Comparison(old, new, False, "reply").of(before["gives"], after.get("gives", {}))


@dataclass(frozen=True)
class _Comparison:
    """An input must accept all that it did. A reply must hold all that it did, in the same types."""

    old: Surface
    new: Surface
    is_input: bool
    place: str
    within: tuple[tuple[Schema, Schema], ...] = ()

    def of(self, before: Schema, after: Schema) -> Iterator[str]:
        if (before, after) in self.within:  # A type that holds itself.
            return
        inside = replace(self, within=(*self.within, (before, after)))
        earlier, later = self.old.alternatives(before), self.new.alternatives(after)
        for was in earlier:
            outcomes = [list(inside._of_same_type(was, now)) for now in later if self._suits(was, now)]
            if outcomes:
                yield from min(outcomes, key=len)
            elif self.is_input or was.get("type") != "null":
                yield f"{self.place} is no longer {was.get('type', 'anything')}"
        for now in () if self.is_input else later:
            if not any(self._suits(was, now) for was in earlier):
                yield f"{self.place} can now be {now.get('type', 'anything')}"

    def _suits(self, was: Schema, now: Schema) -> bool:
        narrow, wide = (each.get("type") for each in ((was, now) if self.is_input else (now, was)))
        while narrow != wide and narrow in _WIDER:
            narrow = _WIDER[narrow]
        return wide in (None, narrow)

    def _of_same_type(self, was: Schema, now: Schema) -> Iterator[str]:
        if (values := _values(now)) is not None:
            if _values(was) is None and self.is_input:
                yield f"{self.place} takes only {values}"
            yield from (f"{self.place} lost the value {v!r}" for v in _values(was) or () if v not in values)
        yield from self._of_fields(was, now)
        yield from self._of_contents(was, now)
        if self.is_input:
            yield from self._of_limits(was, now)
        else:
            changed = (form for form in _FORMS if form in was and was[form] != now.get(form))
            yield from (f"{self.place} has another {form}" for form in changed)

    def _of_fields(self, was: Schema, now: Schema) -> Iterator[str]:
        # A reply is sent with all its fields, so `required` and `default` say nothing about it.
        for name in now.get("required", ()) if self.is_input else ():
            if name not in was.get("required", ()):
                yield f"{self.place}.{name} is now required"
        for name, before in was.get("properties", {}).items():
            if (after := now.get("properties", {}).get(name)) is None:
                yield f"{self.place}.{name} is gone"
                continue
            yield from self._at(f".{name}").of(before, after)
            could_be_left_out = self.is_input and name not in was.get("required", ())
            if could_be_left_out and (default := before.get("default")) != after.get("default"):
                yield f"{self.place}.{name} defaulted to {default!r}, and now to {after.get('default')!r}"

    def _of_contents(self, was: Schema, now: Schema) -> Iterator[str]:
        for keyword in _CONTENTS:
            before, after = was.get(keyword, True), now.get(keyword, True)
            if after is False and before is not False and self.is_input:
                yield f"{self.place} takes no {keyword}"
            elif before is not False and after is not False and (before, after) != (True, True):
                yield from self._at("[]").of({} if before is True else before, {} if after is True else after)
        if len(earlier := was.get("prefixItems", ())) != len(later := now.get("prefixItems", ())):
            yield f"{self.place} has another length"
        for index, (before, after) in enumerate(zip(earlier, later, strict=False)):
            yield from self._at(f"[{index}]").of(before, after)

    def _of_limits(self, was: Schema, now: Schema) -> Iterator[str]:
        for keyword, limit in now.items():
            if keyword in _CHECKED_APART or (earlier := was.get(keyword)) == limit:
                continue
            is_wider = earlier is not None and (
                (keyword in _UPPER_BOUNDS and limit > earlier)
                or (keyword in _LOWER_BOUNDS and limit < earlier)
            )
            if not is_wider:
                yield f"{self.place} is narrower: {keyword} was {earlier!r}, and is {limit!r}"

    def _at(self, step: str) -> "_Comparison":
        return replace(self, place=self.place + step)


def _values(schema: Schema) -> list[object] | None:
    return [schema["const"]] if "const" in schema else schema.get("enum")
