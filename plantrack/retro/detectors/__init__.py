"""Group one project's signals by what they are about. Each module finds one kind of theme."""
