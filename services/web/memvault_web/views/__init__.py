"""One module for each part of the app."""

from memvault_web.views import (
    ask,
    backups,
    changing,
    exceptions,
    graph,
    importing,
    manage,
    memory,
    sessions,
    sign_in,
    sources,
)

ROUTERS = tuple(
    module.router
    for module in (
        sign_in,
        ask,
        changing,
        memory,
        graph,
        importing,
        sources,
        exceptions,
        sessions,
        manage,
        backups,
    )
)
