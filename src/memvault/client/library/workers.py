from memvault.client.library.connection import Connection


class Workers(Connection):
    pass
