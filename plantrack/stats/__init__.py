"""Queries over the facts and the journal."""
