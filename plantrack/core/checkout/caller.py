"""Who is calling: a person or an agent, from which checkout."""

from __future__ import annotations

import os

from .. import dialects
from ..base import files
from ..dialects.base import is_set
from .repo import Repo

_OWN_MARK = "PLANTRACK_AGENT"  # for an agent that has no hooks


def _marked_hosts() -> list[str]:
    hosts = [one.name for one in dialects.every() if one.is_in_agents_shell()]
    return [*hosts, ""] if is_set(_OWN_MARK) else hosts


def is_agent() -> bool:
    return bool(_marked_hosts())


def as_human() -> dict[str, str]:
    """This process's environment, without the variables that mark an agent's shell."""
    marks = {_OWN_MARK, *(mark for one in dialects.every() for mark in one.agent_marks)}
    return {name: value for name, value in os.environ.items() if name not in marks}


def prompt_prefix(host: str) -> str:
    """What a person types before a command in this host's input box."""
    return dialects.named(host).prompt_prefix


class Caller:
    def __init__(
        self,
        agent: bool = False,
        host: str = "",
        session: str = "",
        cli: str = "plantrack",
        name: str = "",
        email: str = "",
        checkout: str = "new",
    ) -> None:
        self.agent = agent
        self.host = host
        self.session = session
        self.cli = cli  # how this caller spells a command, for remedies
        self.name = name
        self.email = email
        self.checkout = checkout

    @property
    def by(self) -> str:
        return "agent" if self.agent else "human"

    @property
    def in_prompt(self) -> bool:
        return self.cli in ("pt", "/pt")

    def at(self, repo: Repo) -> Caller:
        """A copy of this caller with git's user name and email, and the checkout's key."""
        name, email = _person(repo)
        key = repo.checkout_key()
        return Caller(self.agent, self.host, self.session, self.cli, name, email, key)


def detect(cli: str = "plantrack") -> Caller:
    """The caller of a shell command, from its environment."""
    hosts = _marked_hosts()
    sessions = (os.environ.get(one.session_variable) for one in dialects.every())
    return Caller(bool(hosts), hosts[0] if hosts else "", next(filter(None, sessions), ""), cli)


def _person(repo: Repo) -> tuple[str, str]:
    """Git's user name and email, cached until one of git's settings files changes."""
    xdg = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    settings = (
        os.path.join(repo.common_dir or repo.root, "config"),
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
        os.path.join(xdg, "git", "config"),
    )
    stamps = [files.stamp(path) for path in settings]
    cache = repo.in_local("cache", "person.json")
    known = files.read_object(cache)
    if known.get("stamps") != stamps:
        from ..base import git

        lines = git.value(repo.root, "config", "--get-regexp", r"^user\.(name|email)$")
        known = {"stamps": stamps}
        known.update(line.partition(" ")[::2] for line in lines.splitlines())
        if os.path.isdir(repo.local):
            files.save_cache(cache, files.encode(known))
    return str(known.get("user.name", "")), str(known.get("user.email", "")).lower()
