"""What PlanTrack writes into a repository, and how it takes it out again."""
