"""Whole runs: threads, passes, holdout, checkpoints and their results."""
