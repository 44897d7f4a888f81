"""Generative providers. A vault uses exactly one, or none, and never falls back to another.

Callers know only `base`, and get a provider from `opening`, by the owner's `settings`. A *service* is one way
to reach a model: `http_apis`, or an agent's command line (`codex` and `claude_cli`, each run as a `program`).
`service` makes a provider of any of them, so that no secret goes out and no unchecked reply comes in.
"""
