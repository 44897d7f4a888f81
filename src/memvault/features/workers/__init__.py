"""Workers: the server's side of jobs that are computed on other machines.

A *worker* reports with a *beat*, takes a *lease* on a job's input, and hands the result in. It has neither
vault nor key, and its token reaches nothing else. The server checks each result and commits it, and meters
each call to the provider. Celery on Redis only wakes workers: the job table is what lasts, and the server
runs whatever no worker answers for. `core.vault.roster` knows who holds what.
"""
