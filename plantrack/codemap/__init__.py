"""The code map: what is defined where, and what calls it."""
