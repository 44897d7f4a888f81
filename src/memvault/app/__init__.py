"""The operations. Each is written once, and every interface is thin over it."""
