"""Signals, themes, proposals, fixes and their effect."""
