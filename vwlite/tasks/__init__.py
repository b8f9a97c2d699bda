"""What an example means: one number, or one of several classes."""
