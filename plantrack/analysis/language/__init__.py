"""What a text says, in any of the known languages, and what a command is for."""
