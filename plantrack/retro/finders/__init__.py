"""The finders that need no model. Each returns the groups of moments that it can prove."""

from plantrack.retro.finders import checks, failures, paths, permissions, requests
from plantrack.retro.finders.rules import objected, standing

# Where two find the same moments, the earlier one's finding stands.
FINDERS = (
    objected.broken_rules,
    objected.find,
    paths.find,
    failures.find,
    checks.find,
    standing.find,
    requests.find,
    permissions.find,
    standing.repeated_bans,
)
