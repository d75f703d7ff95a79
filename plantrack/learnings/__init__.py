"""Write learnings, and check a diff against them. The engine reads and delivers them."""
