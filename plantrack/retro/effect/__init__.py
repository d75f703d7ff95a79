"""Whether each accepted fix worked, and what to do about one that did not."""
