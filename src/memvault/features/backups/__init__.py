"""Backups: making, pulling and restoring them, and mending a damaged vault from them.

A **folder** holds objects named by their SHA-256, a signed **manifest** for each backup, and one replaceable
**keyring** outside every manifest. That keyring also lists the purges and what the owner has withheld. Each
purge rewrites it in every folder within reach, and each restore applies it again, so nothing comes back.
All is sealed under the **recovery key**, which no backup contains.

Two histories in one folder would ruin each other's keys, so only one home, its **keeper**, writes to it. A
home's **residence** tells it from its copies, and a copy is a **fork**. A **pulled copy** is a folder on a
client, which learns of purges when it next pulls.
"""
