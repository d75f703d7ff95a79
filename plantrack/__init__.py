"""A journal for coding agents, and a retro of their transcripts."""
