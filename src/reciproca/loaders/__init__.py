"""Files to facts, who is who, and facts to a snapshot."""
