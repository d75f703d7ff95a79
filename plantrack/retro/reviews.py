"""Review comments of merged pull requests, as moments. They come through the user's own `gh`."""

import subprocess
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import urlsplit

import msgspec

from plantrack.analysis.records import Moment, Source, digest, in_order
from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line, printable
from plantrack.retro.period import Period

_THREADS = """reviewThreads(first: 50, after: $after) {
  pageInfo { hasNextPage endCursor }
  nodes { comments(first: 1) { nodes { author { login __typename } body path url createdAt } } }
}"""
_REQUESTS = f"""query($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequests(states: MERGED, first: 50, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
      nodes {{ number author {{ login }} {_THREADS} }}
    }}
  }}
}}"""
_MORE = f"""query($owner: String!, $name: String!, $number: Int!, $after: String) {{
  repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{ {_THREADS} }} }}
}}"""
_PAGES = 40  # for one pull request


class _Author(msgspec.Struct):
    login: str
    kind: str = msgspec.field(name="__typename", default="User")


class _Comment(msgspec.Struct, rename="camel"):
    body: str
    url: str
    created_at: datetime
    path: str = ""
    author: _Author | None = None


def _gh(root: str, *words: str) -> Json:
    command = ["gh", *words]
    try:
        done = subprocess.run(
            command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
    except OSError as error:
        raise PlanTrackError(
            "`gh` is not installed.", "Install the GitHub CLI, and run `gh auth login`."
        ) from error
    except subprocess.TimeoutExpired as error:
        raise PlanTrackError("`gh` did not answer in a minute.", "Check the network.") from error
    if done.returncode:
        said = one_line(redact(done.stderr.decode(errors="replace")), 200)
        raise PlanTrackError(
            f"`gh` failed: {said}", "Check `gh auth status`, and this repository's remote."
        )
    answer: Json = msgspec.json.decode(done.stdout)
    return answer


def _threads(root: str) -> Iterator[tuple[Json, Json]]:
    """Each review thread, with its pull request."""
    # `gh api` asks github.com unless told otherwise, whatever the remote is.
    url = urlsplit(_gh(root, "repo", "view", "--json", "url")["url"])
    owner, name = url.path.strip("/").split("/")
    api = ["api", "graphql", "--hostname", url.netloc, "-f", f"owner={owner}", "-f", f"name={name}"]
    found = _gh(root, *api, "-f", f"query={_REQUESTS}")
    for request in found["data"]["repository"]["pullRequests"]["nodes"]:
        page = request["reviewThreads"]
        for _ in range(_PAGES):
            yield from ((request, thread) for thread in page["nodes"])
            if not page["pageInfo"]["hasNextPage"]:
                break
            more = ["-F", f"number={request['number']}", "-f", f"query={_MORE}"]
            found = _gh(root, *api, *more, "-f", f"after={page['pageInfo']['endCursor']}")
            page = found["data"]["repository"]["pullRequest"]["reviewThreads"]


def _moment(comment: _Comment, number: int, project: str) -> Moment:
    source = Source("github", f"#{number}", comment.url, 1, comment.created_at)
    text, path = printable(redact(comment.body))[:2000], one_line(comment.path, 200)
    return Moment("v-" + digest(comment.url), "review", source, project, text, path)


def comments(root: str, project: str) -> list[Moment]:
    """The comment that opens each review thread, unless a bot or the request's author wrote it."""
    try:
        return [
            _moment(comment, request["number"], project)
            for request, thread in _threads(root)
            for comment in msgspec.convert(thread["comments"]["nodes"], list[_Comment])
            if comment.author and comment.author.kind != "Bot"
            if comment.author.login != (request["author"] or {}).get("login")
        ]
    except (msgspec.DecodeError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise PlanTrackError(
            "`gh` answered something other than pull requests.", "Upgrade it."
        ) from error


def add(period: Period) -> None:
    """Add the current repository's review comments to its moments, whatever their age."""
    here = api.require_repo()
    name = period.facts.repository or here.main or here.root
    project = period.project(name)
    project.moments = in_order([*project.moments, *comments(here.root, name)])
