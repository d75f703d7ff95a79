"""Where the money and the time went."""
