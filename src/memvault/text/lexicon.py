"""The tables of English and French words that all rules share. Each word is folded."""

_ENGLISH = """
    a an the this that these those some any each every all both either neither such other another
    i me my mine myself we us our ours ourselves you your yours yourself he him his himself she her hers
    herself it its itself they them their theirs themselves
    what which who whom whose when where why how whether
    am is are was were be been being do does did done doing have has had having
    can could may might must shall should will would
    don doesn didn isn aren wasn weren haven hasn hadn couldn shouldn wouldn t d ll m re ve
    about above after against among as at before below between by during for from in into of off on onto
    out over since through to under until up upon with within without
    and or but nor so if then than because while although not no there here also just very too please
"""
_FRENCH = """
    le la les l un une des du de au aux ce cet cette ces c
    je j tu il elle nous vous ils elles se lui leur leurs ma mes mon sa ses notre nos votre vos
    qui que qu quoi quel quelle quels quelles quand ou pourquoi combien
    est sont etait etaient ete etre avons avez ont avait
    et mais donc si ne n pas y en dans sur sous avec sans pour par chez
"""

FUNCTION_WORDS = frozenset((_ENGLISH + _FRENCH).split())

_IRREGULAR = """
    become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
    child/children choose/chose/chosen come/came draw/drew/drawn drink/drank drive/drove/driven
    eat/ate/eaten fall/fell/fallen feed/fed feel/felt fight/fought find/found fly/flew/flown foot/feet
    forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given go/went/gone/goes
    grow/grew/grown hear/heard hide/hid/hidden hold/held keep/kept know/knew/known lead/led learn/learnt
    lend/lent lose/lost make/made man/men mean/meant meet/met pay/paid ride/rode/ridden run/ran say/said
    see/saw/seen seek/sought sell/sold send/sent shoot/shot sing/sang/sung sit/sat sleep/slept
    speak/spoke/spoken spend/spent stand/stood steal/stole/stolen swim/swam take/took/taken teach/taught
    tell/told think/thought throw/threw/thrown tooth/teeth understand/understood wake/woke wear/wore/worn
    win/won woman/women write/wrote/written
"""

BASE_FORMS = {
    form: forms[0] for forms in (each.split("/") for each in _IRREGULAR.split()) for form in forms[1:]
}
"""English forms that no stemmer can tell."""


def numbered(spellings: str, start: int = 0) -> dict[str, int]:
    """Each word with its place in a list such as `one/un two/deux`."""
    groups = enumerate(spellings.split(), start)
    return {word: number for number, group in groups for word in group.split("/")}


WEEKDAYS = numbered("""
    monday/lundi tuesday/mardi wednesday/mercredi thursday/jeudi friday/vendredi saturday/samedi
    sunday/dimanche
""")
ENGLISH_WEEKDAYS = {number: word for word, number in reversed(WEEKDAYS.items())}

_MONTHS = """
    january jan janvier janv           | januar enero
    february feb fevrier fevr          | fev februar febrero
    march mar mars                     | marz marzo
    april apr avril avr                | abril
    may mai                            | mayo
    june jun juin                      | juni junio
    july jul juillet juil              | juli julio
    august aug aout                    | agosto
    september sep sept septembre       | septiembre
    october oct octobre                | oktober okt octubre
    november nov novembre              | noviembre
    december dec decembre              | dezember dez diciembre
"""
_MONTH_LINES = list(enumerate(_MONTHS.strip().splitlines(), 1))

MONTHS = {word: number for number, line in _MONTH_LINES for word in line.partition("|")[0].split()}
"""Those that are looked for in prose."""
ENGLISH_MONTHS = {number: word for word, number in reversed(MONTHS.items())}
MONTHS_IN_DATES = {word: number for number, line in _MONTH_LINES for word in line.split() if word != "|"}
"""With German and Spanish, for a field that is known to hold a date. In prose, `julio` is a name."""
