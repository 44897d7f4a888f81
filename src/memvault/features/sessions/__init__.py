"""Sessions: what is captured of a coding agent's work, and what the agent is told in return.

A *session* is a source that grows by *events*. `capture` stores each once and acknowledges it when it is
durable; `describing` and `undoing` work out its record and what it takes back. A job then has the session
model read the new exchanges, and what lasts becomes claims (`distilling`). `context` answers the hook: a
*brief* at a session's start, *pointers* for a prompt, and the *active map* after a compaction, which comes
from the *working set*, the events that stay at hand (`working`).

Events are evidence, not memory. What was injected is noted, so that its echo never counts as new evidence.
A forgotten event stays forgotten, however late it is delivered. A hook's request never runs a job or waits
for a download, and its cost does not grow with the number of other workspaces and sessions.
"""
