"""What of an installation the engine can make or mend by itself, with no package."""
