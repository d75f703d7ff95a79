"""The engine's command line: behind the wrapper, and behind the package for journal commands."""

from __future__ import annotations

import json
import os
import sys

from . import command_table, runner
from .base import files
from .base.errors import PlanTrackError, Refusal
from .base.text import printable
from .checkout import caller, config, installed_package
from .checkout import repo as repos
from .recall import hook_cache
from .setup import sharing
from .topics.commands import CommandForm, Reply, Usage
from .version import VERSION

_HELP = ("-h", "--help")
_FIRST = ("bug", "decide", "focus", "park", "status", "pitfall", "attempt", "search")


def is_command(name: str) -> bool:
    return bool(command_table.forms_of(name))


def run(words: list[str], home: str = "", usage: Usage | None = None) -> int:
    """Run a journal command. `home` is where the vendored engine is installed, if this is it."""
    words = [_decoded(word) for word in words]
    flags = words[: words.index("--")] if "--" in words else words
    if any(word in _HELP for word in flags):
        print(command_help(command_table.forms_of(words[0])))
        return 0
    call = command_table.parse(words)
    if call.form.measures:
        call.arguments["usage"] = usage
    repo = (repos.near(home, os.getcwd()) if home else None) or repos.require()
    who = caller.detect(hook_cache.wrapper(repo) if home else "plantrack")
    try:
        reply = runner.run(repo, who, call)
    except PlanTrackError as error:
        if call.form.mode == "write" and not isinstance(error, Refusal):
            error.remedy += f"\nNot saved: {' '.join(words)}"
        raise
    flags = ["--json"] if call.wants_json else []
    more = _from_package(repo, reply.then + flags) if reply.then else ""
    if call.wants_json:
        found = {reply.then[1]: files.parse_object(more.encode())} if reply.then else {}
        print(json.dumps({**as_json(reply), **found}, indent=2))
    elif more:
        print(printable(f"{reply.text}\n{more}"))
    elif reply.text:
        print(reply.text if reply.is_styled else printable(reply.text))
    if reply.events and (mended := sharing.restore_git_hooks(repo)):
        print(mended, file=sys.stderr)
    return reply.status


def _from_package(repo: repos.Repo, words: list[str]) -> str:
    import subprocess

    package = installed_package.locate(repo)
    if package is None:
        return ""
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run([*package, *words], stdout=subprocess.PIPE, env=environment)
    return done.stdout.decode("utf-8", "replace").strip()


def as_json(reply: Reply) -> dict[str, object]:
    if reply.data is not None:
        return reply.data
    made = next((event["id"] for event in reply.events if "id" in event), None)
    return {"id": made, "message": reply.text, "events": reply.events}


def _decoded(word: str) -> str:
    """An argument decoded as UTF-8, which terminals send whatever the locale, or else as
    Latin-1."""
    try:
        return word if os.name == "nt" else os.fsencode(word).decode("utf-8")
    except UnicodeError:
        raw = os.fsencode(word) if any("\udc80" <= one <= "\udcff" for one in word) else None
        return raw.decode("latin-1") if raw else word


def summary(forms: list[CommandForm]) -> str:
    """What a command does, in the words of its main form."""
    verbs = dict.fromkeys(form.verb.partition(" ")[2] for form in forms)
    if "add" in verbs and "remove" in verbs:
        return forms[0].summary
    if "" not in verbs:
        return f"Work on a {forms[0].name} of the plan: {', '.join(verbs)}."
    return next(form.summary for form in forms if form.about is None)


def command_help(forms: list[CommandForm]) -> str:
    lines = []
    for form in sorted(forms, key=lambda form: form.about is not None and form.prompt):
        mark = " Human-only." if form.human_only else ""
        lines += [f"plantrack {form.usage}", f"    {form.summary}{mark}"]
    aliases = [alias for form in forms for alias in form.aliases]
    lines += ["", f"Also spelt: {', '.join(aliases)}."] if aliases else [""]
    if any(form.prompt for form in forms):
        lines.append(f"In an agent's prompt: /pt {forms[0].name} … (in Codex, without the slash).")
    return "\n".join(["Usage:", *lines, "--json prints the result as one JSON document."])


def overview(everything: bool, has_package: bool) -> str:
    import textwrap

    table = command_table.COMMANDS
    listed = [f"  {name:<11}{summary(table[name])}" for name in (table if everything else _FIRST)]
    rest = (
        []
        if everything
        else [
            "",
            *textwrap.wrap(f"Also: {', '.join(one for one in table if one not in _FIRST)}.", 80),
        ]
    )
    others = (
        ["From the package: stats, retro, doctor, learn, check-diff and more."]
        if has_package
        else []
    )
    usage = "Usage: plantrack COMMAND [--help]     (`plantrack help --all` describes each)"
    return "\n".join([usage, "", *listed, *rest, *others])


def _set_up_clone(repo: repos.Repo) -> int:
    """Run `init` without the package: install git's hooks, all that a fresh clone can lack."""
    from .setup import git_hooks

    if not repo.git_dir:
        raise PlanTrackError("This folder is in no git repository.", "Run `git init` first.")
    if os.path.exists(config.plugin_mark(repo)):
        if caller.is_agent():
            print(config.STILL_PRIVATE)
            return 0
        files.remove(config.plugin_mark(repo))
        print(config.NOW_SHARED)
    git_hooks.mend(repo, chain=True)
    if not git_hooks.is_installed(repo, "pre-commit"):
        folder = git_hooks.hooks_folder(repo).folder
        raise PlanTrackError(
            f"The pre-commit hook in {folder} is not PlanTrack's to change.",
            f"To share your notes, have it run:\n{git_hooks.call('pre-commit')}",
        )
    print("Git's hooks are installed: each commit carries the journal's new entries.")
    return 0


def wrapper_main(words: list[str], home: str) -> int:
    """Run `./plantrack`: handle a journal command here, and hand any other to the package."""
    if not words or words[0] in (*_HELP, "help"):
        print(overview("--all" in words, installed_package.locate(repos.find(home)) is not None))
        return 0
    if words[0] == "--version":
        print(f"plantrack {VERSION} (vendored engine)")
        return 0
    forms = command_table.forms_of(words[0])
    if forms and not (forms[0].measures and installed_package.locate(repos.find(home))):
        return run(words, home)
    repo = repos.find(home)
    if words == ["init"] and home and repo and not installed_package.locate(repo):
        return _set_up_clone(repo)
    import subprocess

    return subprocess.call([*installed_package.require(repo, words[0]), *words])
