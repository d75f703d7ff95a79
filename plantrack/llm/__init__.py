"""The one bounded model client."""
