"""One module a topic: its event kinds, their effects on the state, and its commands."""


def register() -> None:
    """Fill the tables of effects and commands. Help lists commands in this order."""
    from . import bugs, decisions, threads  # noqa: F401, I001
    from . import inbox, guides, corrections, fixes, views  # noqa: F401
    from . import plan_views, plans, closing  # noqa: F401
