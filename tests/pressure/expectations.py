"""A model of what a vault must recall and must not. It knows the owner's acts, and nothing of the product."""

from dataclasses import dataclass, field

SENTENCES = (
    "Otters hold hands while they sleep.",
    "The boiler was serviced by Hendriks.",
    "Saffron is kept behind the flour.",
    "Our ferry leaves from the northern pier.",
    "The violin needs new strings.",
    "Tulip bulbs go in before the frost.",
    "Grandfather collected Peruvian stamps.",
    "The telescope stands in the attic.",
    "Badgers dug under the orchard fence.",
    "Invoices are printed on yellow paper.",
    "The canoe has a patched hull.",
    "Marta teaches pottery to children.",
    "Chess club meets above the bakery.",
    "The tractor runs on rapeseed oil.",
    "Lighthouse tours cost nine crowns.",
    "Honey from the heather sets firm.",
    "The quilt was sewn from old shirts.",
    "Granite steps lead to the chapel.",
    "Our parrot imitates the doorbell.",
    "The tandem bicycle lacks a bell.",
    "Mushrooms grow beside the sawmill.",
    "The dentist plays jazz records.",
    "Glaciers carved this valley.",
    "A spare umbrella hangs in the garage.",
    "The choir rehearses Hungarian songs.",
    "Walnuts dry on the balcony.",
    "The museum shows Roman coins.",
    "Swallows nest over the stable door.",
    "The sauna is heated with birch.",
    "Origami cranes decorate the library.",
    "The volcano last smoked in spring.",
    "Lentil soup wants a little vinegar.",
)


@dataclass
class Model:
    contents: frozenset[str] = frozenset()
    """What the vault was given. A backup holds this, and a restore goes back to it."""
    backups: dict[str, frozenset[str]] = field(default_factory=dict)
    # No restore takes back what follows.
    forgotten: set[str] = field(default_factory=set)
    revoked: set[str] = field(default_factory=set)
    restricted: set[str] = field(default_factory=set)

    @property
    def standing(self):
        """What the owner must be able to recall."""
        return self.contents - self.forgotten - self.revoked

    def take(self, added, ended=()):
        self.contents = self.contents.difference(ended).union(added)

    def owed(self, *, to_agent):
        return self.standing - (self.restricted if to_agent else set())

    def withheld(self, *, from_agent):
        """What must not be recalled: all the rest."""
        return set(SENTENCES) - self.owed(to_agent=from_agent)
