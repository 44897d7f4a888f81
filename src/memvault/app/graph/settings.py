from memvault.domain.value import Value


class GraphSettings(Value):
    pass
