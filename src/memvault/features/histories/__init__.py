"""Histories: sessions that no hook captured, from agents' own files and from chat exports.

A *history* is a Codex *rollout*, a Claude Code *transcript*, or a ChatGPT or Claude *export*; `app-server`
overhears a running Codex. All of it runs on the client and ends in the sessions' `capture`. An event gets the
id that the hook would give it, so nothing is stored twice and an import can always be run again. An excluded
project stays out, and a record of an unknown shape costs only itself, and is reported by name.
"""
