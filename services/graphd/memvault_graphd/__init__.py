"""`graphd`: typed graph queries over Neo4j. It is told numbers and marks, and never a word of content."""
