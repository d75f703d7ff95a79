from tests.support.retro import no_make, proposed, retro, session, staging

__all__ = ["no_make", "proposed", "retro", "session", "staging"]
