"""The instruction files as rules with their places, and their faults."""
