"""Typed requests and replies, shared by server and client."""
