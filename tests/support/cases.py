from memvault.domain.case import Case


def case(passage, statement, fields, *, quote=None, context=(), speaker=None):
    """`fields` is "subject/key/value"."""
    return Case(statement, *fields.split("/", 2), quote or passage, passage, context, speaker)
