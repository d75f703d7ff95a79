"""What both stats and the retro make of facts: moments, corrections, causes, loops and cost."""
