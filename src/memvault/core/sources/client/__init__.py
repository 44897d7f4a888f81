"""An import on the client's side: `scan` the files, compare them, make a `plan`, and commit it."""
