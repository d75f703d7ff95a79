"""Review comments of merged pull requests, as moments. They come through the user's own `gh`."""

import subprocess
from datetime import datetime

import msgspec

from plantrack.core import api
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.redact import redact
from plantrack.core.base.text import one_line, printable
from plantrack.retro.findings.week import Week
from plantrack.retro.model import Moment, Source, digest, in_order

_QUERY = """
query($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) {
    pullRequests(states: MERGED, first: 50, orderBy: {field: UPDATED_AT, direction: DESC}) {
      nodes {
        number
        author { login __typename }
        reviewThreads(first: 50) {
          nodes {
            comments(first: 1) { nodes { author { login __typename } body path url createdAt } }
          }
        }
      }
    }
  }
}"""


class _Author(msgspec.Struct):
    login: str
    kind: str = msgspec.field(name="__typename", default="User")


class _Comment(msgspec.Struct, rename="camel"):
    body: str
    url: str
    created_at: datetime
    path: str = ""
    author: _Author | None = None


def _fetch(root: str) -> bytes:
    command = [
        "gh",
        "api",
        "graphql",
        "-F",
        "owner={owner}",
        "-F",
        "name={repo}",
        "-f",
        f"query={_QUERY}",
    ]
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
    return done.stdout


def comments(root: str, project: str) -> list[Moment]:
    """The comment that opens each review thread, unless a bot or the request's author wrote it."""
    found = []
    try:
        for request in msgspec.json.decode(_fetch(root))["data"]["repository"]["pullRequests"][
            "nodes"
        ]:
            owner = (request["author"] or {}).get("login")
            for thread in request["reviewThreads"]["nodes"]:
                for comment in msgspec.convert(thread["comments"]["nodes"], list[_Comment]):
                    author = comment.author
                    if author and author.kind != "Bot" and author.login != owner:
                        source = Source(
                            "github", f"#{request['number']}", comment.url, 1, comment.created_at
                        )
                        text = printable(redact(comment.body))[:2000]
                        id = "v-" + digest(comment.url)
                        found.append(
                            Moment(id, "review", source, project, text, one_line(comment.path, 200))
                        )
    except (msgspec.DecodeError, LookupError, TypeError, AttributeError) as error:
        raise PlanTrackError(
            "`gh` answered something other than pull requests.", "Upgrade it."
        ) from error
    return found


def add(week: Week) -> None:
    """Add the current repository's review comments to its moments, whatever their age."""
    here = api.require_repo()
    name = week.facts.repository or here.main or here.root
    project = week.project(name)
    project.moments = in_order([*project.moments, *comments(here.root, name)])
