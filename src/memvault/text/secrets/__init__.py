"""Finding and masking secrets, with the standard library alone, since the hook imports this.

`finding` is the way in, and knows secrets by their shape. `labels` knows them by their name, and `values`
judges what follows a name. `structures` knows them by their place, `randomness` by their looks, and
`passwords` by their looks and their neighbourhood. Every rule gives spans of the text, in linear time.
"""
