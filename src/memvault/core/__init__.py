"""The core: what every vault has. It imports no feature, and calls them through `vault.registry`.

From the bottom up: `vault` opens the store and runs operations and jobs, `search` indexes and gates,
`memory` writes claims and passages, `sources` imports, `recall` answers, and `forgetting` purges.
"""
