"""The command: the only layer that prints or exits."""
