"""The finder that is a model: what it is given, what it answered, and the findings in that."""
