from memvault.client.library.connection import Connection


class Hindsight(Connection):
    pass
