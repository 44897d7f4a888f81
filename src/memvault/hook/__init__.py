"""The hook: the program that Codex and Claude Code run at each event of a session.

An event's way is `main`, `handling`, `payloads`, `spool`, `server`: its *payload* becomes cleaned *events*,
which wait sealed in the *spool* until the server has acknowledged them, and the server's answer is printed
for the agent. Then `contact` has the `witness` check the vault's history, and lets go of what it forgot.
The server's side of all this is `features/sessions/`.

A hook exits 0 within its deadline, whatever has gone wrong, and `failures` keeps the cause, to be shown.
It runs at every tool call, so it imports only the standard library and `cryptography`, and what few events
need is imported where it is used. Secrets and private spans are taken out before anything is stored or sent.
"""
