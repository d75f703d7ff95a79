"""The journal's files: replaying, backing up and sharing them."""
