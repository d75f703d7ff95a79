"""Hosts' transcripts, read into normalised and redacted facts."""
