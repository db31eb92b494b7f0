"""The Neo4j store: the record in packed blocks, and beside it the public graph."""
