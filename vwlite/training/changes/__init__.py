"""Changing a model of -i to suit its data, while keeping all that it has learned."""

from vwlite.training.changes.change import ModelChange

__all__ = ["ModelChange"]
