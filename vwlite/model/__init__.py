"""From a batch of examples to predictions, and the model that results."""
