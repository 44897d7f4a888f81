"""Looking for whole words and phrases, and those that mark a denial, a doubt, a question or a change.

A rule that looks for a list of words uses `Phrases`, so that it reads as a list. All are English and French.
"""

import re
from functools import cached_property

from memvault.text.prose import stems

_GAP = r"\b(?:[^.!?\n]|\.(?=\w)){0,60}?\b"
_LAID_OUT_BAR = re.compile(r"\s+\|\s+|\n\s*\|")

_NEGATION = r"""
    not(?! only| just) | \w+n't | cannot | never | no longer | nobody | no one | neither
  | drop(?:s|ped)(?! to| from| by| below)
  | pas | jamais | aucune? | ni | (?:ne |n')\w+ plus
"""


class Phrases:
    """A regular expression that matches whole words of folded text.

    Space on both sides of `|` is layout, as is a line break before it. Other space matches one blank,
    and `...` is a short gap within a sentence.
    """

    def __init__(self, source: str) -> None:
        self._source = source

    def are_in(self, text: str) -> bool:
        return self.pattern.search(text) is not None

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        source = " ".join(_LAID_OUT_BAR.sub("|", self._source).split())
        source = source.replace(" ... ", _GAP).replace(" ", r"\s")
        return re.compile(rf"\b(?:{source})(?!\w)")


NEGATION = Phrases(_NEGATION)
"""Negates the next content word."""

DENIAL = Phrases(rf"""
    {_NEGATION} | no | non | none | nothing | without | sans | rien | false | only | except | instead | rather
  | (?:avoid|refus|reject|declin|forbid|prohibit|disallow|dislik|hate|stop|drop|lack|fail|exclu|disabl|block
      |unable|unavail|unsupport|frozen|ban|rule[sd] out|evit|interdi|rejet|detest|arret|abandon|impossib
      |remov|broke|cass|against)\w*
""")
"""Any way in which a paraphrase may carry a negation."""

DOUBT = Phrases(r"""
    maybe | perhaps | possibly | probably | presumably | likely | unlikely | might | could | would(?! like)
  | may (?:be|have|not|need|well|\w+e) | i (?:think|guess|suppose|believe) | suspect\w* | seems? | apparently
  | supposedly | allegedly | reportedly | rumou?r\w* | (?:i|we) heard | not sure | unsure | unconfirmed
  | consider(?:s|ing)? | thinking (?:of|about) | leaning | tempted | tentative\w* | hop(?:e|es|ing|efully)
  | propos(?:e|es|ed|al|ent) | suggest\w* | wonder\w* | whether | what if | tbd | tbc | to be confirmed
  | peut-etre | probablement | sans doute | eventuellement | apparemment | il se peut | semble\w* | parait
  | je (?:pense|crois|suppose) | (?:suis|sommes) pas sure?s? | envisag\w+ | hesit\w+ | esper\w+ | rumeur
  | sugger\w+ | evoquee?s?
  | (?:pourr|ser|aur|faudr|devr)(?:ait|aient|ions) | a confirmer | reflechi\w+ a | se demande
""")
DOUBT_KEPT = Phrases(r"""
    may | possible | think\w* | believ\w+ | wants? | prefer\w* | idea | undecided | pense\w* | croit
  | souhaite | recomm[ae]nd\w* | allowed | permitted | can
""")
WISH = Phrases(r"""
    (?:wants?|would like|'d like|'d love|plans?|planning|aims?|intends?) to
  | (?:veu[xt]|voudrai[st]|aimerai[st]|souhaite|compte|prevoit de) \w+(?:er|ir|re)
""")
WISH_KEPT = Phrases(r"""
    (?:want|wish|lik|lov|plan|aim|intend|goal|need|request|ask|veu|voudr|souhait|compt|prevo|demand)\w*
  | will | would | should | going to | va | doit | \w+era
""")
_CONDITION = r"""
    (?<!even )(?<!what )if | unless | provided that | assuming | as long as
  | (?<!meme )si | s'ils? | a condition | sous reserve | a moins
"""
CONDITION = Phrases(_CONDITION)
CONDITION_KEPT = Phrases(rf"""
    {_CONDITION} | when\w* | once | after | upon | in case | only | that | requires? | depend\w+
  | quand | lorsqu\w* | en cas | apres | qui
""")

ASKING = Phrases(r"ask\w* | question\w* | wonder\w* | whether | demand\w+")
REQUEST = Phrases(r"(?:can|could|would) you | please | peux-tu | pourrais-tu | pouvez-vous | tu peux")
YES = Phrases(r"yes | yep | yeah | correct | confirmed | agreed | oui | exactement")
ASKS_THE_ASSISTANT = Phrases(r"""
    (?:did|have|had) you | your | you (?:\w+ed|said|told|gave|wrote|made|had)
  | tu (?:m')?as | vous (?:m')?avez
""")

FIRST_PERSON = Phrases(r"i | my | mine | je | j | mon | ma | mes | moi")
SECOND_PERSON = Phrases(r"you | your | tu | ton | ta | tes | vous | votre | vos")
USER = stems("user owner utilisateur utilisatrice")
ASSISTANT = stems("assistant agent claude codex")
ANYONE = USER | stems("team project company author équipe projet entreprise")
"""Subjects that a text is about without naming them."""

RELATIVE = Phrases(r"""
    (?:my|mon|ma) (?P<role>sister|brother|wife|husband|partner|mother|father|mum|mom|dad|son|daughter|friend
      |manager|boss|colleague|neighbou?r
      |s(?:oe|œ)ur|frere|femme|mari|mere|pere|fils|fille|amie?|collegue|chef)
    (?P<next>\w+)
""")

TRUE = stems("true yes always vrai oui")
FALSE = stems("false none never faux non")

_FORMER = r"(?P<former>(?:[^,;.]|[.,](?=\w)){1,60}?)"
_CLAUSE_END = r"(?=[,;.](?!\w)| (?:but|and|now|mais|et)\b|$)"
_MOVED = r"(?:mov|switch|migrat|chang|went|gone|renam|upgrad|rais|lower|cut|bump|increas|reduc|push|drop)\w*"
_MOVED_FRENCH = r"(?:pass|migr|bascul|deplac|decal|report|demenag|augment|redui|avanc|abaiss)\w*"
_BEFORE = r"""(?:at first | initially | used to | previously | formerly | originally | no longer | instead of
  | rather than | (?:up|down|away) from | replaces
  | au debut | auparavant | autrefois | anciennement | au lieu d\w* | plutot qu\w* | avant,)"""
_NOW = r"(?:now|maintenant|desormais)"
CHANGES = (
    Phrases(rf"{_MOVED} ... from {_FORMER} to"),
    Phrases(rf"{_MOVED_FRENCH} ... (?:de |du |d'){_FORMER} (?:a|au|vers)"),
    Phrases(rf"(?:replac|swapp|dropp|ditch|remplac|abandonn|quitt)\w* {_FORMER} (?:with|for|par|pour)"),
    Phrases(rf"(?:renamed|renomme) {_FORMER} (?:to|en)"),
    Phrases(rf"{_FORMER} (?:was|were|has been|a ete) (?:replaced|renamed|remplacee?s?)"),
    Phrases(rf"(?:chose|picked|prefers?|went with) ... over {_FORMER}{_CLAUSE_END}"),
    Phrases(rf"\w+, (?:not|pas) {_FORMER}{_CLAUSE_END}"),
    Phrases(rf"{_BEFORE}[ ']{_FORMER}{_CLAUSE_END}"),
    Phrases(rf"(?:was|were|etai(?:en)?t) {_FORMER}(?:[,;.]| but| mais| until) ... {_NOW}"),
)
"""Each finds, as `former`, what was left behind or turned down."""

FORMER_KEY = Phrases(r"previous\w* | former\w* | old | past | prior | original\w* | from | replace[sd]")
