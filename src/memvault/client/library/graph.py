from memvault.client.library.connection import Connection


class Graph(Connection):
    pass
