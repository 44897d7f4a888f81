"""Sources: importing files, and looking at what the vault holds of them.

A *source* is something that can change, and a *snapshot* is its exact bytes at one time. The client makes a
*plan* (`client/`): each new file is *staged*, which is to be sent and read, and the *preview* says what
committing it would do. The *commit* (`importing`) writes the snapshot and its passages, and does only what
the plan showed.

Whatever arrives passes two screens. `tombstones` keep out what was forgotten, and `classifying` gives it the
strictest sensitivity and domain of all that has a say: a folder rule, its front matter, its own past, and
any of its `lookalikes`. Only the owner lowers a guard or lifts a tombstone.
"""
