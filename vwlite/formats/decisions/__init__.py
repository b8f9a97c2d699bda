"""The predictions of bandits, costs and sets of labels: as lines, as values and as columns."""
