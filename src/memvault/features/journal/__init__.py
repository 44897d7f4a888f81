"""The journal: what happened in a day, a week or a month, and the notes that are filed by hand or by rule.

A period's journal is read from the ledger each time and never kept, so it shows only what the caller may see
now. Every line cites what it came from. Once a period is over, the provider writes its *summary*, which is
shown only to a caller who may see all that the provider was shown.

`inject` files a thought or a meeting note, split by topic but never reworded. `discover` gives a project one
*discovery note*, made from the names in its checkout.
"""
