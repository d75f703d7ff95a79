"""The journal engine and all that a hook needs: standard library only, Python 3.9+."""
