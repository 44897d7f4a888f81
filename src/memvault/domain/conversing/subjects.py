"""What an English statement is about, where that has one value at a time: a home, a job, a favourite.

A wrong subject ends a true fact, so whatever is in doubt gets none.
"""

import re

_CONTRACTIONS = (
    (r"\b(I)'?m\b", r"\1 am"),
    (r"\b(we|you)'re\b", r"\1 are"),
    (r"\b(I|we|you)'ve\b", r"\1 have"),
    (r"\b(name|number|address|birthday)'s\b", r"\1 is"),
    (r"(\w)n't\b", r"\1 not"),
    (r"^\W*(?:and|but) (?=(?:am|work|live|drive)\b)", "I "),
    (r"\bfavorite\b", "favourite"),
    (r"\bcolor\b", "colour"),
)
_NOT_SO = re.compile(
    r"\?|'(?:d|ll)\b|\btoo\W*$|\b(?:if|might|maybe|perhaps|would|could|wish|hope|want|plan(?:ning)?|going to"
    r"|will|thinking|imagine|pretend|suppose|dream[te]d?|almost|nearly|also|as well|another|other|second)\b",
    re.IGNORECASE,
)
_BYGONE = re.compile(r"\b(?:used to|when I was|as a (?:child|kid)|years ago|back then)\b", re.IGNORECASE)
_DENIED = re.compile(r"\b(?:not|never)\b", re.IGNORECASE)
_ENDED = re.compile(r"\b(?:no longer|any ?more)\b", re.IGNORECASE)

_NOT_A_NAME = r"(?:I|He|She|It|They|We|You|This|That|Who|What|Everyone|Nobody|Someone|People|The|My|Our|A)\b"
_NAME = rf"(?-i:(?!{_NOT_A_NAME})[A-ZÀ-Þ][^\W\d_]+)"
_KIN = (
    "mother|mum|mom|father|dad|parents|wife|husband|partner|girlfriend|boyfriend|sister|brother|son|daughter"
)
_WHO = rf"(?P<who>I|we|you|the user|(?:my|our|your) (?:{_KIN})|{_NAME}(?: {_NAME})?)"
_WHOSE = rf"(?P<who>my|our|your|the user's|{_NAME}'s)"
_ADVERBS = r"(?: (?:am|are|is|have|has|do|does|not|now|just|recently|finally|currently|actually|no longer))*"
_TRADES = (
    "teacher|nurse|doctor|engineer|developer|programmer|designer|lawyer|accountant|chef|student|manager"
    "|driver|mechanic|architect|dentist|pharmacist|scientist|journalist|electrician|plumber|carpenter"
    "|librarian|paramedic|consultant|analyst|therapist|professor|farmer|pilot|vet|barista|waiter|waitress"
)
_PLACE = r"(?!(?:an?|the|my|our|fear|hope|denial|peace|bed)\b)\w"
_STATEMENTS = (
    ("home", rf"(?:lives?|living|based|settled) in {_PLACE}|(?:moved|relocated)(?: back| house)? to {_NAME}"),
    ("dwelling", r"(?:lives?|living) in an? |moved (?:in)?to an? (?:\w+ )?(?:flat|apartment|house|cottage)"),
    ("job", rf"work(?:s|ing)? as |\w+ a (?:new )?job as |an? (?:\w+ )?(?:{_TRADES})\W*(?:$|now|at |in )"),
    ("job", r"(?:retired|unemployed)\W*(?:$|now)|(?:quit|lost|left) (?:my|his|her) job"),
    ("employer", rf"(?:work(?:s|ing)?|\w+ a (?:new )?job) (?:at|for) {_NAME}"),
    ("age", r"(?:turned |(?<=am )|(?<=is ))\d{1,3}(?: years old|\W*$| now| today| yesterday| last )"),
    ("weight", r"(?:weighs? (?:about |around )?|(?:up|down) to )\d+ ?(?:kilos|kg|lbs?|stone)"),
    ("name", rf"go(?:es)? by {_NAME}"),
    ("car", r"driv(?:es?|ing) an? "),
    ("diet", r"(?:gone |went |become |became )?(?:an? )?(?:vegetarian|vegan|pescatarian)\b"),
    ("marital status", r"(?:got )?(?:single|married|divorced|engaged|widowed)\W*(?:$|now|to )"),
)
_ABOUT_SOMEONE = tuple(
    (topic, re.compile(rf"(?<![\w'])(?<!of ){_WHO}{_ADVERBS} (?:{pattern})", re.IGNORECASE))
    for topic, pattern in _STATEMENTS
)
_CALL_ME = re.compile(rf"(?:^\W*|, |\b(?:please|can|just) )call me (?!\w+day\b){_NAME}", re.IGNORECASE)

_THING = r"(?:new |current )?(?P<thing>(?:[\w'-]+ ){0,3}?[\w-]+)"
_HAS_VALUE = re.compile(
    rf"\b{_WHOSE} {_THING} (?:is|are|(?:has |have |was |got )?(?:been )?(?:changed|moved) to) (?P<value>.+)",
    re.IGNORECASE,
)
_IS_VALUE_OF = re.compile(rf"(?P<value>\w+) is (?:now )?{_WHOSE} {_THING}(?: now)?\W*$", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"favourite .+|(?:.+ )?(?:name|nickname|number|address|email|birthday|age|size|postcode|pronouns|salary"
    r"|rent|budget|deadline|time ?zone|blood (?:type|group))"
)
_OPINION = re.compile(r"(?:so|too|very|really|quite|pretty|a bit|hard|easy|\w+ing)\b", re.IGNORECASE)
_SINGLE_ROLE = re.compile(
    r"manager|boss|doctor|dentist|landlord|landlady|therapist|partner|wife|husband|girlfriend|boyfriend"
    r"|employer|bank|home|car|phone|laptop|major"
)
_A_NAME = re.compile(rf"(?:now |called |named )*(?!\w+(?:ish|[iec]an|ese|ch|man|eek|iss|ic)\b){_NAME}")
"""Neither French nor Catholic."""
_A_TIME = re.compile(r"(?:now )?(?:(?:on|at|every) )?(?:\w+days?\b|\d{1,2}(?::\d\d|\s?[ap]m))", re.IGNORECASE)
_SAME_THING = {"number": "phone number", "mobile number": "phone number", "email address": "email"}
_SAME_THING |= {"boss": "manager", "favourite movie": "favourite film", "mum": "mother", "mom": "mother"}
_SAME_THING |= {"dad": "father"}


def _plain_wording(text: str) -> str:
    """With contractions spelt out. Capitals are kept, since they mark names."""
    text = " ".join(text.replace("’", "'").split())
    for pattern, replacement in _CONTRACTIONS:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text


def subject_of(text: str, speaker: str, listener: str) -> str | None:
    plain = _plain_wording(text)
    if _NOT_SO.search(plain) or _BYGONE.search(plain):
        return None
    if _CALL_ME.search(plain):
        return f"{speaker.casefold()}: name"
    for topic, statement in _ABOUT_SOMEONE:
        if (found := statement.search(plain)) and (_ENDED.search(plain) or not _DENIED.search(found[0])):
            return f"{_person(found['who'], speaker, listener)}: {topic}"
    for wording in (_HAS_VALUE, _IS_VALUE_OF):
        if (found := wording.search(plain)) and (thing := _single_valued(found["thing"], found["value"])):
            return f"{_person(found['who'], speaker, listener)}: {thing}"
    return None


def _single_valued(thing: str, value: str) -> str | None:
    thing = _SAME_THING.get(thing.casefold(), thing.casefold())
    if _DENIED.match(value) and not _ENDED.search(value):
        return None
    if _ATTRIBUTE.fullmatch(thing):
        return None if _OPINION.match(value) and not thing.startswith("favourite") else thing
    if _A_TIME.match(value):
        return f"time of {thing}"
    return thing if _SINGLE_ROLE.fullmatch(thing) and _A_NAME.match(value) else None


def _person(who: str, speaker: str, listener: str) -> str:
    first, _, kin = who.casefold().removesuffix("'s").partition(" ")
    if first in ("i", "we", "my", "our", "you", "your"):
        person = (listener if first.startswith("you") else speaker).casefold()
        return f"{person}'s {_SAME_THING.get(kin, kin)}" if kin else person
    return f"{first} {kin}".strip().removeprefix("the ")
