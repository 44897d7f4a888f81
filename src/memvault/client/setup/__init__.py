"""Installing memvault into the agents and the service manager of this machine."""
