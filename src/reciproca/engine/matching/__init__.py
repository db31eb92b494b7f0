"""From scores to one assignment for everyone, by minimum-cost flow."""
