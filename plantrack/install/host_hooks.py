"""PlanTrack's entries in a host's hook settings, beside the user's own."""

from itertools import filterfalse
from typing import Any

from plantrack.core.base.errors import PlanTrackError
from plantrack.core.base.files import Json
from plantrack.core.dialects.base import field
from plantrack.core.setup.instructions import HARMLESS, HARMLESS_ALONE
from plantrack.hosts.hooks import Hooks, mentions_ours
from plantrack.install import jsontext


def is_ours(hook: object) -> bool:
    command = hook.get("command") if isinstance(hook, dict) else None
    return isinstance(command, str) and mentions_ours(command)


def events_of(settings: Json, name: str) -> dict[str, list[Any]]:
    events = settings.get("hooks", {})
    if not isinstance(events, dict):
        raise PlanTrackError(f"In {name}, `hooks` is no object, so it was left alone.", "Fix it.")
    return events


def installed(text: str, name: str) -> list[tuple[str, Json]]:
    """The `(event, group)` pairs in a settings file's text that run one of PlanTrack's hooks."""
    events = events_of(jsontext.parse(text, name), name)
    return [
        (event, group)
        for event, groups in events.items()
        for group in (groups if isinstance(groups, list) else [])
        if any(map(is_ours, [group, *_hooks_in(group)]))
    ]


def with_hooks(text: str, name: str, hooks: Hooks) -> str:
    settings = jsontext.parse(text, name)
    before = events_of(settings, name)
    wanted = {entry.event: hooks.group(entry) for entry in hooks.entries}
    events = _without_ours(before, keep=[*wanted])
    for event, group in wanted.items():
        others, groups = events.get(event, []), before.get(event, [])
        if not isinstance(others, list):
            raise PlanTrackError(
                f"In {name}, `{event}` is no list, so it was left alone.", "Fix it."
            )
        # Codex keys its trust by position, so a group that is right stays where it is.
        is_right = group in groups and [one for one in groups if one != group] == others
        events[event] = groups if is_right and groups.count(group) == 1 else [*others, group]
    if str(settings.get("description")).startswith("PlanTrack"):
        del settings["description"]
    if hooks.is_flat:
        settings.setdefault("version", 1)
    return jsontext.rewrite(text, {**settings, "hooks": events})


def without_hooks(text: str, name: str, found_empty: list[str]) -> str:
    if not mentions_ours(text):
        return text
    settings = jsontext.parse(text, name)
    kept = [key.removeprefix(f"{name}#hooks/") for key in found_empty]
    settings["hooks"] = _without_ours(events_of(settings, name), kept)
    if not settings["hooks"] and f"{name}#hooks" not in found_empty:
        del settings["hooks"]
    if is_ours(settings.get("statusLine")):
        del settings["statusLine"]
    if settings == {"version": 1}:
        settings.clear()
    left = jsontext.rewrite(text, settings)
    return left if left.strip() != "{}" or name in found_empty else ""


def _allow_entries(wrapper: str) -> list[str]:
    with_more = [f"Bash(./{wrapper} {name}:*)" for name in HARMLESS]
    return with_more + [f"Bash(./{wrapper} {name})" for name in HARMLESS_ALONE]


def with_allowed(text: str, name: str, wrapper: str) -> str:
    """The settings text with entries that let Claude Code take and list notes without asking."""
    settings = jsontext.parse(text, name)
    permissions = settings.setdefault("permissions", {})
    allowed = permissions.setdefault("allow", []) if isinstance(permissions, dict) else None
    if not isinstance(allowed, list):
        raise PlanTrackError(
            f"In {name}, `permissions.allow` is no list, so it was left alone.", "Fix it."
        )
    allowed += [entry for entry in _allow_entries(wrapper) if entry not in allowed]
    return jsontext.rewrite(text, settings)


def without_allowed(text: str, name: str, wrapper: str, found_empty: list[str]) -> str:
    ours = _allow_entries(wrapper)
    if ours[0] not in text:
        return text
    settings = jsontext.parse(text, name)
    allowed = field(settings, "permissions", "allow")
    if not isinstance(allowed, list):
        return text
    allowed[:] = [entry for entry in allowed if entry not in ours]
    if not allowed and f"{name}#permissions/allow" not in found_empty:
        del settings["permissions"]["allow"]
    if not settings["permissions"] and f"{name}#permissions" not in found_empty:
        del settings["permissions"]
    return jsontext.rewrite(text, settings)


def empty_parts(text: str | None, name: str) -> list[str]:
    """List what is already empty in a settings file, so that `uninstall` leaves it in place: the
    file's `name`, or keys such as `NAME#hooks/Stop`."""
    if text is None or mentions_ours(text):
        return []
    settings = jsontext.parse(text, name)
    found = [f"{name}#hooks/{key}" for key, one in events_of(settings, name).items() if one == []]
    for path in ("hooks", "permissions", "permissions/allow"):
        if field(settings, *path.split("/")) in ({}, []):
            found.append(f"{name}#{path}")
    return found if settings else [name]


def _hooks_in(group: object) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _without_ours(events: dict[str, Any], keep: list[str]) -> dict[str, Any]:
    found = {}
    for event, groups in events.items():
        left = _others(groups) if isinstance(groups, list) else groups
        if left or left == groups or event in keep:
            found[event] = left
    return found


def _others(groups: list[Any]) -> list[Any]:
    found = []
    for group in filterfalse(is_ours, groups):
        theirs = [hook for hook in _hooks_in(group) if not is_ours(hook)]
        if theirs == _hooks_in(group):
            found.append(group)
        elif theirs:
            found.append({**group, "hooks": theirs})
    return found
