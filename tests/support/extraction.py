"""A scripted extractor: it proposes what a test registered for a quote, wherever it meets that quote."""

import json


class Extractor:
    def __init__(self):
        self.proposals = {}
        self.seen = []

    def knows(self, trigger, subject, key, value, **more):
        proposal = {
            "quote": trigger,
            "statement": trigger,
            "type": "fact",
            "subject": subject,
            "key": key,
            "value": value,
        }
        self.proposals.setdefault(trigger, []).append(proposal | more)
        return trigger

    def __call__(self, request):
        excerpts = json.loads(request.data)["excerpts"]
        self.seen += [excerpt["text"] for excerpt in excerpts]
        return {
            "claims": [
                {"excerpt": excerpt["index"], **proposal}
                for excerpt in excerpts
                for trigger, proposals in self.proposals.items()
                if trigger in excerpt["text"]
                for proposal in proposals
            ]
        }


def provider_environment(model):
    return {
        "MEMVAULT_PROVIDER__KIND": "openai",
        "MEMVAULT_PROVIDER__MODEL": "scripted",
        "MEMVAULT_PROVIDER__URL": model.url,
    }
