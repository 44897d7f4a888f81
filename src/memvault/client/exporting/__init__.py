"""An export's folder on this machine. A server never sees a path."""
