"""What lasts, and what has replaced it.

A takeaway is a memory that the session model has labelled and given a vector: a claim distilled from an
exchange, or a note or claim that came another way. Each new one is compared with its nearest, and may become
their replacement. An agent's word never ends the owner's, and the owner can confirm or undo each link.
"""
