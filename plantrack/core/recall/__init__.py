"""What is handed back to an agent, and the cache that makes it quick."""
