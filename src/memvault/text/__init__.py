"""Rules about text that need no vault: pure functions, below everything else.

`decoding` makes text of bytes, and `languages` tells its language. `prose` cuts it into sentences, words and
stems, and `terms` into what the search index holds. `phrases` looks for lists of words, and `lexicon` has the
tables that rules share: there is one stemmer, one phrase engine and one table of months. `dates`,
`relative_dates`, `named_times` and `quantities` read times and numbers. `copies` finds where a quote stands
again, `typed` what the owner typed of a prompt, and `secrets` what must be masked. A text is *folded* when it
is in lower case and has no accents. The hook imports `secrets`, `strings` and `typed`, so those use the
standard library alone.
"""
