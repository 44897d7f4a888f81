"""Dialogue: an agent's session as memory reads it.

`sessions` names them and says who may read them. The *archive* holds a session's events, and pairs its
messages into *exchanges*. `speech` turns what was said into passages, without the *echoes* of what the agent
was served. `hearing` finds the owner's own words behind what an agent wants remembered: the agent's reply is
never evidence of what the owner said.
"""
