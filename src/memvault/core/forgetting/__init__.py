"""Forgetting: purging for good, revoking, legal holds, and expiry.

Both `forget` and `revoke` first find the *copies* of what the owner selected: all else in the workspace that
has the same words. To *revoke* withholds them, keeps them as proof, and can be undone. To *purge* destroys
their keys. Its *reach* also takes what rests on them alone, and whatever a capability's purge *rule* names. A
snapshot that held more gets a *stand-in*, with the words blanked, and tombstones keep them from coming back.

`erasing` is the one write that destroys keys. It then clears every other copy, and signs a *certificate*
that names those it could not reach. Nothing is purged unless the owner asked for it, by a command or by the
policy that `retention` applies, and never against a legal hold.
"""
