"""Open findings, decisions, and what a model has read."""
