"""Conversations: long-term memory for chat apps, with a persona, a world state and narrative time.

Each conversation has a workspace of its own, and is one source there. A message is cut into *parts*, and
each part becomes a passage. The *judge*, which is the provider or else a local model, gives each a *rating*:
its type, its importance and perhaps its subject. Facts and preferences stand until a newer one supersedes
them. Events and chatter fade as messages pass, and events are *consolidated* into knowledge that cites them.

The judge labels words and never changes them, so the parts join back into the message. An assistant never
overrules the person. Models are asked before the write, and their failure loses no message.
"""
