"""Choosing options from the data: --auto, and the flags for its parts."""
