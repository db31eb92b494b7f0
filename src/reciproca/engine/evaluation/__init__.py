"""Offline evaluation on time splits."""
