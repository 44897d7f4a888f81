"""Random values seldom land on the ends of a type. These put each field of a request there in turn."""

EDGES = {
    "integer": (0, 2**31, 2**62 - 1, 2**63, 10**30, -(10**30)),
    "number": (5e-324, 1e308, float("inf"), float("nan")),
    "date-time": (
        "0001-01-01T00:00:00Z",
        "0001-01-01T00:00:00+23:00",
        "0001-03-01T00:00:00Z",
        "1969-12-31T23:59:59Z",
        "9998-12-31T23:59:59.999999Z",
        "9999-12-31T23:59:59-23:00",
    ),
    "date": ("0001-01-01", "9999-12-31"),
    "string": ("", "\0", "\ud800", "../*[(\\%'\"{²", "é" * 200, "0001-03-01", "9998-12-31"),
    "array": ([],),
    None: (None, 10**30, "\ud800", [[]], {"": {}}),
}


def at_the_edges(value, schema, document, place=""):
    """Yields a field's place, and `value` with that one field changed. `value` is None where it is absent."""
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    kind = schema.get("type")
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        for choice in choices:
            yield from at_the_edges(value, choice, document, place)
    elif kind == "object":
        for name, part in schema.get("properties", {}).items() if isinstance(value, dict) else ():
            for where, changed in at_the_edges(value.get(name), part, document, f"{place}/{name}"):
                yield where, value | {name: changed}
    elif "const" not in schema and "enum" not in schema:
        yield from ((place, edge) for edge in EDGES.get(schema.get("format"), ()) if "format" in schema)
        yield from ((place, edge) for edge in EDGES.get(kind, ()) if "format" not in schema)
    if kind == "array":
        first, *rest = value if isinstance(value, list) and value else [None]
        yield place, [first, first]
        for where, changed in at_the_edges(first, schema.get("items", {}), document, place):
            yield where, [changed, *rest]
