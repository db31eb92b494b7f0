"""Read-only Cypher on either store."""
