"""What the services share of being servers: the rules of HTTP, logs, probes and metrics. No content shows."""
