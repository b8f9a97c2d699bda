"""Showing features and weights by name."""
