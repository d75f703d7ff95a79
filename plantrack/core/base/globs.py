"""Match paths against globs."""

from __future__ import annotations

from fnmatch import fnmatchcase


def path_matches(glob: str, path: str) -> bool:
    """Match a repository-relative path as git does.

    `*` stays within a folder and `**` crosses them, a folder stands for all that it holds, and
    a glob with no slash matches at any depth.
    """
    parts = path.replace("\\", "/").split("/")
    wanted = [part for part in glob.split("/") if part not in ("", ".")]
    if not wanted:
        return False
    if "/" not in glob.rstrip("/"):
        wanted.insert(0, "**")
    reached = {0}
    for part in wanted:
        if part == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            # Equal names first: `app/[id]/page.tsx` is a path, and no character class.
            reached = {
                at + 1
                for at in reached
                if at < len(parts) and (parts[at] == part or fnmatchcase(parts[at], part))
            }
        if not reached:
            return False
    return True
