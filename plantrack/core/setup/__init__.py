"""The parts of an installation that the engine can create or repair without the package."""
