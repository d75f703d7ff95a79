"""Plans in Markdown: read as people and agents write them, and written so as to read back."""
