"""What `init`, `update` and `uninstall` change. Nothing is written here: see `Changes.apply`."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from plantrack.core.base import files
from plantrack.core.base.errors import PlanTrackError
from plantrack.core.checkout import caller, config
from plantrack.core.checkout.repo import FOLDER, Repo
from plantrack.core.dialects.base import SCRIPT
from plantrack.core.recall.hook_cache import WRAPPERS
from plantrack.core.setup import bundle
from plantrack.core.setup.instructions import instructions
from plantrack.core.version import VERSION
from plantrack.hosts import HOOKS, HOSTS, SETTINGS
from plantrack.hosts.claude import CLAUDE
from plantrack.hosts.hooks import LAUNCHER, Plugin, mentions_ours
from plantrack.install import (
    engine,
    git_hooks,
    host_hooks,
    ignored,
    jsontext,
    manifest,
    marked,
    texts,
)
from plantrack.install.changes import Changes
from plantrack.install.manifest import ALL_HOSTS, Manifest
from plantrack.install.private import exclude_file, pattern
from plantrack.install.retro_skill import SKILL

_PERSONAL_FILE = CLAUDE.hooks.private_file
_ATTRIBUTES = ".gitattributes"


def engine_folder(repo: Repo) -> Path:
    return Path(repo.root, LAUNCHER).parent


def hooked_hosts(repo: Repo) -> set[str]:
    """The hosts whose settings in this checkout run the hooks."""
    return {
        host
        for host, hooks in HOOKS.items()
        for name in (hooks.file, hooks.private_file)
        if name and _mentions_launcher(Path(repo.root, name))
    }


def hooks_installed(repo: Repo) -> bool:
    """Whether some host hands the journal to its agent in this checkout."""
    return bool(hooked_hosts(repo)) and engine.version_in(engine_folder(repo)) is not None


def usual_hosts(repo: Repo) -> list[str]:
    """The hosts that `init` sets up when it is given none. An earlier choice of fewer stands."""
    optional = [host for host in HOSTS.values() if host.marks]
    always = [name for name in ALL_HOSTS if name not in {host.name for host in optional}]
    before = manifest.load(repo)
    if before and not set(always) <= set(before.hosts):
        return before.hosts
    return always + [host.name for host in optional if host.is_used(Path(repo.root))]


def init(
    repo: Repo, hosts: Sequence[str] = (), private: bool = False, statusline: bool = False
) -> Changes:
    changes = _install(repo, hosts or usual_hosts(repo), private, statusline)
    if os.path.exists(config.plugin_mark(repo)) and not changes.private:
        if caller.is_agent():
            changes.notes.append(config.STILL_PRIVATE)
        else:
            changes.write(config.plugin_mark(repo), None)
            changes.notes.append(config.NOW_SHARED)
    return changes


def _install(repo: Repo, hosts: Sequence[str], private: bool, statusline: bool) -> Changes:
    repo.refuse_if_cut_off()
    private = private or config.is_private(repo)
    changes = Changes(repo, private)
    _refuse_what_cannot_work(changes, hosts)
    vendored = engine.version_in(engine_folder(repo))
    if private:
        for mark in config.private_marks(repo):
            changes.write(mark, "Nothing of PlanTrack's may show in git here.\n")
    if engine.is_newer(vendored, VERSION):
        changes.notes.append(f"The engine here ({vendored}) is newer than this package, and stays.")
    elif not (private and changes.root / LAUNCHER in changes.tracked):
        _put_files(changes, _chosen(changes, hosts))
    _put_subfolder_hooks(changes)
    if statusline:
        _put_statusline(changes)
    if not repo.git_dir:
        changes.notes.append("This is no git repository: after `git init`, run this again.")
        return changes
    git_hooks.put(changes)
    _exclude_from_git(changes)
    return changes


def update(repo: Repo) -> Changes:
    vendored = engine.version_in(engine_folder(repo))
    if manifest.load(repo) is None and not Path(repo.root, LAUNCHER).exists():
        raise PlanTrackError("PlanTrack is not installed here.", "Run `plantrack init`.")
    if engine.is_newer(vendored, VERSION):
        raise PlanTrackError(
            f"The engine here is {vendored}, and this package only {VERSION}: that is a downgrade.",
            "Upgrade the package first.",
        )
    before = manifest.load(repo)
    changes = _install(
        repo, before.hosts if before else usual_hosts(repo), private=False, statusline=False
    )
    if os.path.exists(config.plugin_mark(repo)) and not changes.private:
        changes.notes.append(config.STILL_PRIVATE)
    return changes


def _refuse_what_cannot_work(changes: Changes, hosts: Sequence[str]) -> None:
    unknown = [host for host in hosts if host not in ALL_HOSTS]
    if unknown:
        raise PlanTrackError(
            f"There is no host {unknown[0]}.", f"Hosts: {', '.join(ALL_HOSTS)}.", 2
        )
    if changes.root == Path.home().resolve():
        raise PlanTrackError(
            "This is your home folder: hooks written here would run in every project.",
            "Run `plantrack init` in a project.",
        )
    launcher = changes.read(LAUNCHER) or ""
    is_old, is_tracked = (
        engine.is_old_launcher(launcher),
        changes.root / LAUNCHER in changes.tracked,
    )
    if launcher and bundle.MARK not in launcher and not is_old:
        raise PlanTrackError(f"{LAUNCHER} exists, and is not PlanTrack's.", "Rename it first.")
    if changes.private and is_old and is_tracked:
        raise PlanTrackError(
            "PlanTrack 1.x is committed here, and taking it over changes tracked files.",
            "Run `plantrack init` without --private.",
        )
    if changes.private and not is_tracked and manifest.load(changes.repo, private=False):
        raise PlanTrackError(
            "A shared installation is here already.", "Run `plantrack uninstall` first."
        )


def _chosen(changes: Changes, hosts: Sequence[str]) -> Manifest:
    before = manifest.load(changes.repo, changes.private)
    # Hooks of PlanTrack 1.x must go from every host, asked for or not.
    wired = [one.host for one in HOOKS.values() if _mentions_launcher(changes.root / one.file)]
    wanted = {*hosts, *wired, *(before.hosts if before else ())}
    wanted |= {HOSTS[host].hooks.host for host in wanted if host in HOSTS}
    names = [before.wrapper, *WRAPPERS] if before else WRAPPERS
    wrapper = next((name for name in names if _is_free(changes.root / name)), None)
    if wrapper is None:
        raise PlanTrackError(
            f"The wrapper's names are all taken: {', '.join(WRAPPERS)}.", "Free one."
        )
    empty = before.found_empty if before else []
    return Manifest([host for host in ALL_HOSTS if host in wanted], wrapper, empty)


def _mentions_launcher(path: Path) -> bool:
    return mentions_ours(files.read_text(str(path)))


def _is_free(path: Path) -> bool:
    return not os.path.lexists(path) or _mentions_launcher(path)


def _put_files(changes: Changes, chosen: Manifest) -> None:
    repo, cli = changes.repo, f"./{chosen.wrapper}"
    engine.put(changes, engine_folder(repo))
    engine.put_generated(changes, chosen.wrapper, texts.WRAPPER, executable=True)
    for name, text in _generated(chosen, changes.private).items():
        with changes.reporting(name):
            _put_generated(changes, name, text)
    for host in filter(SETTINGS.__contains__, chosen.hosts):
        name = hook_file(host, changes.private)
        with changes.reporting(name):
            before = changes.read(name) or ""
            chosen.found_empty += host_hooks.empty_parts(changes.read(name), name)
            changes.edit(name, partial(_with_settings, name=name, host=host, chosen=chosen))
            had, has = (
                host_hooks.installed(one or "", name) for one in (before, changes.read(name))
            )
            if had and had != has and HOOKS[host].when_changed:
                changes.notes.append(HOOKS[host].when_changed)
    if not changes.private:
        changes.mark_executable_in_git(chosen.wrapper, LAUNCHER)
        _note_formatter(changes)
        if names := ignored.needed_files(repo, chosen):
            changes.notes.append(" ".join(ignored.fault(names)))
    home = config.private_instructions(repo) if changes.private else "AGENTS.md"
    if not changes.private:
        _drop_needless_import(changes, chosen)
    imports = [] if changes.private else import_files(changes, chosen.hosts)
    for name in ["AGENTS.md", *imports, _ATTRIBUTES]:
        if changes.real(name).is_file() and not files.read_bytes(str(changes.real(name))).strip():
            chosen.found_empty.append(name)
    ours = instructions(cli)
    changes.edit(home, lambda text: marked.INSTRUCTIONS.put(marked.OLD_STATE.drop(text), ours))
    for name in imports:
        changes.edit(name, marked.with_import)
    if not changes.private:
        # With `core.autocrlf`, git would end the scripts' lines so that they cannot run.
        rule = f"/{chosen.wrapper} eol=lf\n/{SCRIPT} eol=lf\n"
        rule += f"/.claude/hooks/{bundle.PACKAGE}/* linguist-generated linguist-vendored"
        changes.edit(_ATTRIBUTES, lambda text: marked.SCRIPT.put(text, rule))
    chosen.found_empty = sorted(set(chosen.found_empty))
    engine.put_generated(changes, manifest.path(repo, changes.private), chosen.text())


def _note_formatter(changes: Changes) -> None:
    """Add a note to run the project's formatter, if it has one and a hook file changes. Its check
    would refuse our layout of one hook to a line."""
    names = [one.file for one in HOOKS.values() if changes.real(one.file) in changes.pending]
    declared = files.read_text(str(changes.root / "package.json"))
    if names and any(f'"{tool}"' in declared for tool in ("prettier", "@biomejs/biome")):
        changes.notes.append(f"Run your formatter on {', '.join(names)}: its layout will be kept.")


def _with_settings(text: str, name: str, host: str, chosen: Manifest) -> str:
    text = host_hooks.with_hooks(text, name, HOOKS[host])
    return host_hooks.with_allowed(text, name, chosen.wrapper) if host == CLAUDE.name else text


def _put_subfolder_hooks(changes: Changes) -> None:
    """Copy Claude Code's hooks to the personal settings, for sessions started in a subfolder. A
    private installation already has its hooks there."""
    with changes.reporting(CLAUDE.hooks.file):
        if changes.repo.git_dir and SCRIPT in (changes.read(CLAUDE.hooks.file) or ""):
            put = partial(host_hooks.with_hooks, name=_PERSONAL_FILE, hooks=CLAUDE.subfolder_hooks)
            changes.edit(_PERSONAL_FILE, put)


def _drop_needless_import(changes: Changes, chosen: Manifest) -> None:
    """Remove a CLAUDE.md that holds only the import that an earlier release wrote. It keeps Claude
    Code from reading nested AGENTS.md files."""
    path = changes.root / "CLAUDE.md"
    text = files.read_text(str(path))
    is_ours = text and not marked.without_import(text) and path.name not in chosen.found_empty
    if is_ours and not path.is_symlink() and CLAUDE.hiding_files(changes.root) == [path]:
        changes.write(path, None)


def hook_file(host: str, private: bool) -> str:
    return (private and HOOKS[host].private_file) or HOOKS[host].file


def import_files(changes: Changes, hosts: Sequence[str]) -> list[str]:
    """The files, such as CLAUDE.md, that must import AGENTS.md for these hosts. Links to AGENTS.md
    and files about to be removed are left out."""
    needing = [HOSTS[host] for host in hosts if host in HOSTS]
    names = [host.import_file for host in needing if host.needs_import(changes.root)]
    gone = [path for path, change in changes.pending.items() if change.text is None]
    return [
        one for one in names if one and changes.real(one) not in (changes.real("AGENTS.md"), *gone)
    ]


def _generated(chosen: Manifest, private: bool) -> dict[str, str]:
    """The text of each wholly generated file, by its path, except the engine and the wrapper."""
    skill = f"{SKILL}\n<!-- {bundle.NOTICE} -->\n"
    hosts = [HOSTS[name] for name in chosen.hosts if name in HOSTS]
    found = {f"{host.skill_dirs[0]}/plantrack-retro/SKILL.md": skill for host in hosts}
    found[SCRIPT] = texts.HOOK_SCRIPT
    found |= {host.command_file: texts.SLASH_COMMAND for host in hosts if host.command_file}
    found |= {one.hooks.file: one.hooks.text() for one in hosts if isinstance(one.hooks, Plugin)}
    if "deepcode" in chosen.hosts:
        home = f"{FOLDER}/local/AGENTS.md" if private else "AGENTS.md"
        skill = texts.deep_code_skill(f"./{chosen.wrapper}", home)
        found[".deepcode/skills/plantrack/SKILL.md"] = skill
    if os.name == "nt":
        found[f"{chosen.wrapper}.cmd"] = texts.WINDOWS_WRAPPER
    return found


def _put_generated(changes: Changes, name: str, text: str) -> None:
    before = changes.read(name)
    # The skill of PlanTrack 1.x has no mark, but mentions `plantrack:state`.
    if before is None or bundle.MARK in before or "plantrack:state" in before:
        engine.put_generated(changes, name, text)
    else:
        changes.notes.append(f"{name} is not PlanTrack's, so it was left alone.")


def _put_statusline(changes: Changes) -> None:
    """Add our status line to Claude Code's personal settings, unless the user has one. In the
    project's settings it would replace every teammate's own."""
    for path in (CLAUDE.home() / "settings.json", CLAUDE.hooks.file, _PERSONAL_FILE):
        line = files.read_object(str(changes.root / path)).get("statusLine")
        if line and not host_hooks.is_ours(line):
            changes.notes.append(
                f"You have a status line in {changes.name(changes.root / path)}, which stays. "
                "Its script can call `plantrack statusline`."
            )
            return
    ours = {"statusLine": {"type": "command", "command": CLAUDE.hooks.command("statusline")}}
    name = _PERSONAL_FILE
    changes.edit(name, lambda text: jsontext.rewrite(text, {**jsontext.parse(text, name), **ours}))


def _exclude_from_git(changes: Changes) -> None:
    """Exclude from git what a private installation made, and a new personal settings file."""
    made = [one for one in changes.pending.values() if one.is_new and one.text is not None]
    names = {one.shown_as or changes.name(one.path) for one in made}
    if not changes.private:
        names &= {_PERSONAL_FILE}
    elif changes.root / LAUNCHER not in changes.tracked:
        names.add(f"{FOLDER}/")
    names = {name for name in names if not name.startswith((".git/", "/", f"{FOLDER}/local/"))}

    def extended(text: str) -> str:
        rules = {*(marked.SCRIPT.body(text) or "").splitlines(), *map(pattern, names)}
        return marked.SCRIPT.put(text, "\n".join(sorted(rules)))

    if names:
        changes.edit(exclude_file(changes.repo), extended)


def uninstall(repo: Repo) -> Changes:
    """Plan the removal of PlanTrack's files and hooks. The journal and a retro's rules stay."""
    changes = Changes(repo, config.is_private(repo))
    chosen = manifest.load(repo) or Manifest(list(ALL_HOSTS), WRAPPERS[0])
    # A private installation on top of the team's adds only git's hooks and personal ones.
    if not (changes.private and changes.root / LAUNCHER in changes.tracked):
        _remove_files(changes, chosen)
    changes.edit(
        _PERSONAL_FILE, partial(host_hooks.without_hooks, name=_PERSONAL_FILE, found_empty=[])
    )
    for mark in config.private_marks(repo):
        changes.write(mark, None)
    if repo.git_dir:
        git_hooks.remove(changes)
        changes.edit(exclude_file(repo), marked.SCRIPT.drop)
        if changes.private:
            _keep_private(changes)
    return changes


def _keep_private(changes: Changes) -> None:
    """Keep a private installation's notes and learnings unshared after it is removed, even if the
    team installs PlanTrack later."""
    repo = changes.repo
    if files.size(repo.log) or files.size(repo.backup_log):
        changes.write(config.plugin_mark(repo), "")
    folder = Path(repo.folder, "learnings")
    learnings = [path for path in sorted(folder.glob("*")) if path not in changes.tracked]
    if learnings:
        rules = [pattern(changes.name(path)) for path in learnings]
        changes.edit(exclude_file(repo), lambda text: "\n".join([*text.splitlines(), *rules, ""]))
        changes.notes.append(
            f"Your learnings stay hidden from git. To share them: git add -f {FOLDER}/learnings"
        )


def _remove_files(changes: Changes, chosen: Manifest) -> None:
    engine.remove(changes, engine_folder(changes.repo))
    everything = Manifest(list(ALL_HOSTS), chosen.wrapper)
    for name in [*WRAPPERS, *_generated(everything, changes.private)]:
        if bundle.MARK in files.read_text(str(changes.root / name)):
            with changes.reporting(name):
                changes.write(name, None)
    for name in [
        one for hooks in SETTINGS.values() for one in (hooks.file, hooks.private_file) if one
    ]:
        empty = chosen.found_empty
        changes.edit(
            name,
            partial(
                host_hooks.without_allowed, name=name, wrapper=chosen.wrapper, found_empty=empty
            ),
        )
        changes.edit(name, partial(host_hooks.without_hooks, name=name, found_empty=empty))
    changes.write(manifest.path(changes.repo, changes.private), None)
    if changes.private:
        changes.edit(config.private_instructions(changes.repo), marked.INSTRUCTIONS.drop)
        return
    changes.edit(_ATTRIBUTES, marked.SCRIPT.drop, _ATTRIBUTES in chosen.found_empty)
    changes.edit("AGENTS.md", marked.INSTRUCTIONS.drop, "AGENTS.md" in chosen.found_empty)
    if marked.RULES.start not in files.read_text(str(changes.real("AGENTS.md"))):
        for name in import_files(changes, ALL_HOSTS):
            changes.edit(name, marked.without_import, name in chosen.found_empty)
