"""A review of the instruction files that agents load. It changes nothing."""
