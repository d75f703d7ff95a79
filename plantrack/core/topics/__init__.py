"""One module a topic: its event kinds, their effects on the state, and its pure commands."""
