"""What guards and gates know of a checkout on disk: its files, and how its checks have fared.

A stored command is only ever compared with the agent's. It is never run.
"""
