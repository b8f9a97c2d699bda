"""Turning a token into a hash or a number, for every parser."""
