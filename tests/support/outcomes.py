def attempt(vault, question, outcome, *, times=1, used=None, **options):
    """Whole episodes of one recall each. Gives the last report."""
    for _ in range(times):
        episode = vault.open_episode("A task").id
        vault.recall(question, episode=episode, **options)
        report = vault.report_outcome(episode, outcome, used=used)
    return report


def ids(reply):
    return [result.id for result in reply.results]
