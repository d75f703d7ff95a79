"""The tools for learnings and the code map."""

import json
from typing import Annotated, Any

import msgspec

from plantrack.cli.mcp.tool import Tool, Words
from plantrack.codemap import index, search
from plantrack.core import api
from plantrack.learnings import check, listing, write
from plantrack.render import codemap

Arguments = dict[str, Any]
_FOUND = 20


def _learnings(repo: api.Repo, _: api.Caller, given: Arguments) -> str:
    return json.dumps(listing.listing(repo, given.get("path")), ensure_ascii=False)


def _learn(repo: api.Repo, caller: api.Caller, given: Arguments) -> str:
    draft = write.Draft(**given)
    path = write.save(repo, caller, draft)
    return f"Wrote {repo.relative(str(path)) or path}{draft.notice}"


def _check_diff(repo: api.Repo, _: api.Caller, given: Arguments) -> str:
    return json.dumps(check.check(repo), ensure_ascii=False)


def _find(repo: api.Repo, _: api.Caller, given: Arguments) -> str:
    with index.fresh(repo) as database:
        return codemap.found(search.find(database, given["query"], given.get("limit", _FOUND)))


def _callers(repo: api.Repo, _: api.Caller, given: Arguments) -> str:
    with index.fresh(repo) as database:
        report = search.callers(database, repo, given["symbol"])
    return codemap.callers(report, given.get("all", False))


def _impact(repo: api.Repo, _: api.Caller, given: Arguments) -> str:
    with index.fresh(repo) as database:
        return codemap.impact(search.impact(database, repo, given["file"], given.get("depth", 2)))


TOOLS = [
    Tool(
        "learnings",
        "What was decided, ruled out and found tricky about a file. Call it before editing one.",
        _learnings,
        optional={"path": Words},
    ),
    Tool(
        "learn",
        "Write what the next agent must know when it touches these paths, globs or symbols.",
        _learn,
        {"title": Words, "touches": list[str]},
        dict.fromkeys(("decided", "ruled_out", "watch_out"), list[str]) | {"supersedes": Words},
        read_only=False,
    ),
    Tool("check_diff", "Compare this branch's changes with learnings and decisions.", _check_diff),
    Tool(
        "map_find",
        "Find definitions by name, and files by subject.",
        _find,
        {"query": Words},
        {"limit": Annotated[int, msgspec.Meta(ge=1, le=500)]},
    ),
    Tool(
        "map_callers",
        "List the calls to NAME, CLASS.NAME or FILE:NAME.",
        _callers,
        {"symbol": Words},
        {"all": bool},
    ),
    Tool(
        "map_impact",
        "List the files that depend on a file.",
        _impact,
        {"file": Words},
        {"depth": Annotated[int, msgspec.Meta(ge=1, le=20)]},
    ),
]
