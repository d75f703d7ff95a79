"""What an accepted proposal changes, and how that is undone."""
