"""Plumbing that knows nothing of a journal."""
