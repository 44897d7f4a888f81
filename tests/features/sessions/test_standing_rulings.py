"""Which rulings a provider is shown beside a session's new words."""

import json

from memvault.core.memory import extraction

OLDEST = "We decided to use Celery for the job queue."
LATER = ["Always write commit subjects in the imperative.", "We decided to store prices in cents."]


def test_an_old_ruling_on_the_matter_goes_before_newer_ones(extracting, model, talk, clock, monkeypatch):
    monkeypatch.setattr(extraction, "STANDING_TOKENS_MAX", 16)
    for ruling in (OLDEST, *LATER):
        extracting.remember(ruling)
        clock.advance(minutes=1)
    talk("s", extracting).send("prompt", "The job queue is Huey, as of today.").send("end").vault.run_jobs()
    (shown,) = (json.loads(each.data)["standing"] for each in model.requests if '"standing"' in each.data)
    assert [each["text"] for each in shown] == [OLDEST]
