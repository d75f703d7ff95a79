"""The checkout in which a call is made: its paths, settings, caller and local files."""
