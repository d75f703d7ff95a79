from tests.support.journal import agent, hook, human, installed

__all__ = ["agent", "hook", "human", "installed"]
