"""Typed graph queries over Neo4j."""
