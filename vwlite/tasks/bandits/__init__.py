"""Contextual bandits: `policies` learn from a logged cost, and an explorer makes them vary."""
