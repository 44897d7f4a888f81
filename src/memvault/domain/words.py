"""Words of English and French that carry grammar, or announce a change."""

import re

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

_CHANGE = re.compile(
    r"""\b(?:
        (?:mov|switch|migrat|chang|updat|upgrad|renam|reschedul|postpon|rais|lower|increas|reduc|extend)ed
        \s (?:\w+\s){0,4}? (?:to|from)
      | replaced | no\ longer | not\ any\ ?more | (?:is|are)\ now | we\ now | from\ now\ on
      | d[ée]sormais | dor[ée]navant | remplacé\w*
      | (?:pass|migr|d[ée]plac|report)é(?:e|s|es)?\ (?:à|au|vers|de)
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)


def announces_change(text: str) -> bool:
    return _CHANGE.search(text) is not None
