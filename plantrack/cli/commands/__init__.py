"""One module a command group. Each has `register(app)`, and imports its work when it runs."""
