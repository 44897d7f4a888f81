from memvault.domain.value import Value


class HindsightSettings(Value):
    pass
