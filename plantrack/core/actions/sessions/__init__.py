"""Agent sessions: their history, their type and their end."""
