from memvault import Vault
from memvault.client.local import LocalBackend
from memvault.features.access.tokens import authenticate
from tests.support.vaults import opened


def say(vault, subject, key, value, **options):
    """Remember one fact, and return its id."""
    text = f"{subject} {key.replace('_', ' ')} {value}."
    return vault.remember(text, subject=subject, key=key, value=value, **options).id


def triples(reply):
    return [(edge.subject.name, edge.predicate, edge.object.name) for edge in reply.edges]


def agent_of(owner, name="agent", **contract):
    """On the owner's open vault, so it is not to be closed."""
    token = owner.create_token(name, **contract).token
    return Vault(backend=LocalBackend(opened(owner), authenticate(opened(owner), token)))
