"""From files to rows: finding transcripts, and reading what is new in them."""
