"""Models that recommend people to people."""
