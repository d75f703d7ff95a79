"""Plans as text: the timeline, and Markdown in and out."""
