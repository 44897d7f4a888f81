"""Reaching a server over SSH: the tunnel, and the server's own script for the stack."""
