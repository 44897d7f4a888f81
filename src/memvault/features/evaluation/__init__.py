"""Evaluation: scoring recall on questions whose evidence is known.

A **trial** is a list of **golden** questions, each with the evidence that should come back. The owner's own
are asked of their workspace. A public benchmark brings its own conversation, which is imported into a scratch
vault that shares nothing with the owner's but the models. All of it runs on the client.
"""
