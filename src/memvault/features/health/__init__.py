"""Health: what the owner is told about the state of the vault.

There is one list of checks, to which any capability adds through `Feature.health_checks`. Each check says
where it is shown. A *warning* needs the owner now, and reaches `status`, the web page, the metrics and the
start of a session, so it is cheap and holds no content. A *reminder* is only in `status`. `doctor` takes its
time, and also says what is well. `readiness` adds a live run and the owner's approval.
"""
