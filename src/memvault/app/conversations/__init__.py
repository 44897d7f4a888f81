"""Memory for chat apps. Each conversation is one growing source, in a workspace of its own."""
