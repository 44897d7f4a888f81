"""Installing memvault into the agents and the service manager of this machine, and connecting it to a server.

Each command first makes a plan: a list of steps, which writes nothing and can be shown. A plan that is run
again does only what is left, and a rollback undoes no more than set-up did. In the files of other programs,
whatever is not memvault's keeps its bytes.
"""
