from memvault.domain.value import Value


class WorkerSettings(Value):
    pass
