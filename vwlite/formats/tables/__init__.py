"""Writing tables: of predictions, and of weights."""
