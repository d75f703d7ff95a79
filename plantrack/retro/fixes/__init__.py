"""The gate: what an accepted proposal becomes, and how it is taken back."""
