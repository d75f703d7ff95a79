"""Check an installation, and give the remedy for each fault."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from plantrack.core.base import files, times
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.text import one_line, plural
from plantrack.core.checkout import activity, config
from plantrack.core.checkout.repo import Repo
from plantrack.core.hooks.start import why_unshared
from plantrack.core.journal import replay, share
from plantrack.core.model import events
from plantrack.core.model.events import Damage
from plantrack.core.recall import block, hook_cache
from plantrack.core.setup import git_hooks
from plantrack.core.version import VERSION
from plantrack.hosts import HOSTS
from plantrack.hosts.claude import CLAUDE
from plantrack.hosts.codex import CODEX
from plantrack.hosts.hooks import LAUNCHER
from plantrack.install import doctor_guards, doctor_hosts, engine, ignored, manifest, marked, setup
from plantrack.install.changes import Changes
from plantrack.install.check import INIT, UPDATE, Check
from plantrack.install.git_hooks import manual_instructions


def examine(repo: Repo | None, transcripts: bool = True) -> list[Check]:
    checks: dict[str, Callable[[], Iterator[Check]]] = {}
    if repo:
        checks = {
            "install": lambda: _installation(repo),
            "journal": lambda: _journal(repo),
            "block": lambda: _budget(repo),
            "settings": lambda: _settings(repo),
            "guards": lambda: (Check("guards", "warn", *one) for one in doctor_guards.faults(repo)),
            "failures": lambda: _failures(repo),
            "names": lambda: _unknown_names(repo),
        }
    if transcripts:
        checks["transcripts"] = _transcripts
    found = [] if repo else [Check("install", "warn", "This is no repository.", "Go to a project.")]
    for name, check in checks.items():
        try:
            found.extend(check())
        except PlanTrackError as error:
            found.append(Check(name, "fail", error.message, error.remedy))
        except OSError as error:
            found.append(Check(name, "fail", str(error), "Fix that file's permissions."))
    if repo and os.path.exists(config.plugin_mark(repo)):
        # Advise `update`: it repairs the same things, and `init` would also share private notes.
        return [replace(one, remedy=one.remedy.replace(INIT, UPDATE)) for one in found]
    return found


def _installation(repo: Repo) -> Iterator[Check]:
    chosen = manifest.load(repo) or manifest.load(repo, private=False)
    if engine.is_old_launcher(files.read_text(os.path.join(repo.root, LAUNCHER))):
        yield Check("engine", "fail", "PlanTrack 1.x is installed here.", f"{INIT} It takes over.")
        return
    if chosen is None and os.path.exists(config.plugin_mark(repo)):
        yield Check("engine", "ok", "The plugin serves this repository, privately.")
        return
    if chosen is None:
        yield Check("engine", "fail", "PlanTrack is not installed here.", INIT)
        return
    private = manifest.load(repo, private=True) is not None
    yield _engine(repo, chosen.wrapper)
    if os.environ.get("PLANTRACK_OFF", "") not in ("", "0"):
        yield Check("hooks", "warn", "PLANTRACK_OFF silences every hook.", "Unset it.")
    yield from doctor_hosts.examine(repo, chosen.hosts, private)
    yield from _instructions(repo, chosen.hosts, private)
    if repo.git_dir:
        yield _git_hooks(repo)
        yield _sharing(repo, chosen)


def _engine(repo: Repo, wrapper: str) -> Check:
    folder = setup.engine_folder(repo)
    version, changes = engine.version_in(folder), Changes(repo)
    if version is None:
        return Check("engine", "fail", "The vendored engine is missing.", UPDATE)
    if engine.is_newer(version, VERSION):
        message = f"The engine is {version}, and this package only {VERSION}."
        return Check("engine", "warn", message, "Upgrade the package.")
    if version != VERSION:
        return Check(
            "engine", "warn", f"The engine is {version}; this package has {VERSION}.", UPDATE
        )
    engine.put(changes, folder)
    if changes.pending:
        return Check(
            "engine", "warn", f"The engine's files differ from those of {VERSION}.", UPDATE
        )
    if hook_cache.wrapper(repo) == "plantrack":
        return Check("engine", "fail", f"The wrapper ./{wrapper} is missing.", INIT)
    return Check("engine", "ok", f"Version {version}, as the package.")


def _instructions(repo: Repo, hosts: list[str], private: bool) -> Iterator[Check]:
    home = config.private_instructions(repo) if private else os.path.join(repo.root, "AGENTS.md")
    text = files.read_text(home)
    imports = [] if private else setup.import_files(Changes(repo), hosts)
    lacking = [
        one for one in imports if not marked.has_import(files.read_text(f"{repo.root}/{one}"))
    ]
    if marked.INSTRUCTIONS.body(text) is None:
        yield Check("instructions", "fail", "AGENTS.md has lost its PlanTrack section.", INIT)
    elif marked.OLD_STATE.body(text) is not None:
        yield Check("instructions", "warn", "AGENTS.md holds a stale state of PlanTrack 1.x.", INIT)
    elif lacking:
        message = f"The import of AGENTS.md is missing from {' and '.join(lacking)}."
        yield Check("instructions", "fail", message, INIT)
    else:
        where = "Handed over at each start" if private else "In AGENTS.md"
        yield Check(
            "instructions",
            "ok",
            ", and imported by ".join(filter(None, [where, " and ".join(imports)])) + ".",
        )
    for host in [HOSTS[name] for name in hosts if name in HOSTS and not private]:
        if host.overriding_file and Path(repo.root, host.overriding_file).exists():
            message = f"{host.title} reads {host.overriding_file}, and so not AGENTS.md."
            yield Check("instructions", "warn", message, "Copy the PlanTrack section into it.")
    if not private:
        yield from _unread_instructions(Path(repo.root), hosts)


def _unread_instructions(root: Path, hosts: list[str]) -> Iterator[Check]:
    data, limit = files.read_bytes(str(root / "AGENTS.md")), CODEX.instruction_limit()
    ends = [one.end.encode() for one in (marked.INSTRUCTIONS, marked.RULES)]
    if CODEX.name in hosts and any(end in data and end not in data[:limit] for end in ends):
        message = (
            f"Codex reads {limit:,} bytes of AGENTS.md, and PlanTrack's text lies beyond them."
        )
        remedy = "Move the marked sections to the top, or raise Codex's project_doc_max_bytes."
        yield Check("instructions", "warn", message, remedy)
    hiding = CLAUDE.hiding_files(root) if CLAUDE.name in hosts else []
    imported = any(
        marked.has_import(files.read_text(str(one))) for one in hiding if one.parent == root
    )
    if hiding and not imported and not CLAUDE.needs_import(root):
        message = f"Because of {hiding[0]}, Claude Code does not read AGENTS.md."
        yield Check(
            "instructions", "warn", message, "Add the line @AGENTS.md to CLAUDE.local.md here."
        )


def _git_hooks(repo: Repo) -> Check:
    lacking = [name for name in git_hooks.NAMES if not git_hooks.is_installed(repo, name)]
    version, where = engine.version_in(git_hooks.home(repo)), git_hooks.hooks_folder(repo)
    if lacking or version is None or not (git_hooks.home(repo) / "hook").exists():
        names = " and ".join(lacking or git_hooks.NAMES)
        remedy = manual_instructions(where) if where.is_global and version else INIT
        if config.is_private(repo) and where.folder / names.split()[0] in Changes(repo).tracked:
            return Check(
                "git hooks",
                "warn",
                f"A private installation leaves the tracked {names} alone.",
                "Mind the files of parked threads yourself.",
            )
        return Check("git hooks", "fail", f"Not installed on this clone: {names}.", remedy)
    if engine.is_newer(engine.version_in(setup.engine_folder(repo)), version):
        return Check("git hooks", "warn", f"They still run the engine {version}.", UPDATE)
    return Check("git hooks", "ok", "pre-commit and post-commit are installed.")


def _sharing(repo: Repo, chosen: manifest.Manifest) -> Check:
    if config.is_private(repo):
        return Check("sharing", "ok", "Private: the journal stays on this clone.")
    if share.is_ignored(repo):
        remedy = "Remove that ignore rule, or use `plantrack init --private`."
        return Check(
            "sharing", "warn", "Git ignores .plantrack/events/: no note is shared.", remedy
        )
    if names := ignored.needed_files(repo, chosen):
        return Check("sharing", "fail", *ignored.fault(names))
    if os.path.exists(config.plugin_mark(repo)):
        return Check("sharing", "ok", config.STILL_PRIVATE)
    if not config.is_carried(repo):
        message = "This branch has no .plantrack/install.json: its commits carry no note."
        return Check("sharing", "warn", message, "To share from it too, run `plantrack init`.")
    waiting = len(share.unshared(repo))
    if waiting and why_unshared(repo):
        message = f"Your notes are not being shared: {plural(waiting, 'event')} missed a commit."
        return Check("sharing", "warn", message, "Run `plantrack share`, then commit.")
    said = (
        f"{plural(waiting, 'event')} will go with the next commit." if waiting else "All is shared."
    )
    return Check("sharing", "ok", said)


def _journal(repo: Repo) -> Iterator[Check]:
    damage: list[Damage] = []
    found = replay.read_events(repo, damage)
    if damage:
        name = Changes(repo).name
        places = [f"{name(Path(one.file))}:{one.line} ({one.problem})" for one in damage[:5]]
        yield Check(
            "journal",
            "warn",
            f"{plural(len(damage), 'damaged line')}: {'; '.join(places)}. "
            f"Every whole event ({len(found):,}) is still read.",
            "Enter again whatever you can make out there; then you may delete the line.",
        )
    else:
        yield Check("journal", "ok", f"{plural(len(found), 'event')}, all whole.")
    if shutil.disk_usage(repo.root).free < 1_000_000:
        yield Check(
            "journal", "fail", "The disk is full: nothing can be saved.", "Free some space."
        )
    later = sum(event["v"] > events.FORMAT for event in found)
    if later:
        message = f"{plural(later, 'event')} of a later format: kept, but ignored."
        yield Check("journal", "warn", message, "Upgrade the package, then `plantrack update`.")


def _budget(repo: Repo) -> Iterator[Check]:
    # Whoever runs doctor suspects a fault, so the caches are rebuilt.
    for name in files.names_in(repo.in_local("cache")):
        if name.startswith(("hot-", "touching")):
            files.remove(repo.in_local("cache", name))
    view = hook_cache.refresh(repo, replay.Journal(repo, afresh=True))
    text = block.compose(repo, view)
    size = f"{len(text):,} of {block.LIMIT:,} characters, about {len(text) // 4:,} tokens"
    left_out = sum(one["total"] for one in view["sections"]) - text.count("\n- ")
    if left_out > 0 and len(text) > block.LIMIT * 0.8:
        remedy = "Verify, close, supersede or retract what no longer holds."
        yield Check("block", "warn", f"{size}; entries left out: {left_out:,}.", remedy)
    else:
        yield Check("block", "ok", f"{size}.")


def _settings(repo: Repo) -> Iterator[Check]:
    for fault in config.faults(repo):
        yield Check("settings", "warn", fault, "Fix it; the default applies.")


def _failures(repo: Repo) -> Iterator[Check]:
    path, since = repo.in_local("failures.jsonl"), times.iso(time.time() - 7 * times.DAY)
    recent = [one for one in files.read_records(path) if str(one.get("ts")) >= since]
    if recent:
        last = one_line(" ".join(str(recent[-1].get(key)) for key in ("hook", "error", "at")))
        message = (
            f"A hook or a write failed {plural(len(recent), 'time')} this week. The last: {last}"
        )
        yield Check(
            "failures",
            "warn",
            message,
            f"If it goes on, run `plantrack update`. The list is in {path}.",
        )


def _unknown_names(repo: Repo) -> Iterator[Check]:
    since = times.iso(time.time() - 7 * times.DAY)
    calls = [one for one in activity.read(repo) if one["kind"] == "unknown_name"]
    seen = {(str(one.get("host")), str(one.get("tool", ""))) for one in calls if one["ts"] >= since}
    seen |= {(host, "") for host in manifest.unknown_hosts(repo)}
    for host, tool in sorted(seen)[:10]:
        if tool:
            message = f"{host} called an unknown tool this week, {tool}: no guard checked it."
            remedy = "If it runs commands or edits files, upgrade PlanTrack."
        else:
            message = f"Hooks are set up for an unknown host, {host}: it may ignore their answers."
            remedy = f"The hosts are {', '.join(HOSTS)}. Fix the name, or upgrade PlanTrack."
        yield Check("names", "warn", one_line(message), remedy)


def _transcripts() -> Iterator[Check]:
    from plantrack.transcripts.health import drift

    found = drift()
    remedy = "If the counts look low, a host has changed its format: upgrade PlanTrack."
    for message in [*found.problems, *found.unknown]:
        yield Check("transcripts", "warn", message, remedy)
    if not found.problems and not found.unknown:
        yield Check(
            "transcripts", "ok", f"{plural(found.files, 'file')} read, with no unknown record."
        )
