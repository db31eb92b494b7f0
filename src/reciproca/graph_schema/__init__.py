"""Declare the graph once, and keep it in a store."""
