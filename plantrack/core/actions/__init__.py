"""The commands that do their own reading and writing."""
