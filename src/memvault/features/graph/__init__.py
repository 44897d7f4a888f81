"""The graph: how the things that memories name are connected.

An **edge** is one link that a claim or a note's wikilinks and tags make between two **entities**. No model is
called for it, and it holds no text: a name is a keyed number, whose key every purge destroys. So a purge has
nothing to clear, not even in the **mirror**, the copy that `graphd` keeps in Neo4j.

A **walk** asks the gate before each hop, and a **view** is one caller's graph at one time, in which what is
withheld looks like what does not exist. The **ontology** is a core of relations and types, and those that
enough independent claims use. Until then a term is **in shadow**.
"""
