"""Rules for the agent: written ones that it breaks, and those that the person states."""
