"""The plugin's declarations, made from the same hooks that `init` installs.

`python -m plantrack.install.plugin`, at the root of PlanTrack's checkout, writes them. The
plugin's root is the package's folder, so it needs no copy of the engine.
"""

import json
from pathlib import Path

from plantrack.core.base.files import Json
from plantrack.core.setup import bundle
from plantrack.core.version import VERSION
from plantrack.hosts.claude import CLAUDE
from plantrack.hosts.codex import CODEX
from plantrack.hosts.hooks import Hooks
from plantrack.install import texts

_ABOUT = "A journal of decisions, bugs and threads of work that hooks hand back to the agent."
_COMMAND = '"${CLAUDE_PLUGIN_ROOT}/plugin/plantrack"'
_LAUNCHER = f"""\
# The plugin's launcher. It runs the engine from the plugin's own folder.
# `python -m plantrack.install.plugin` writes this file.
# mypy: ignore-errors
import os
import sys

{bundle.MEND_BYTECODE}here = os.path.dirname(os.path.abspath(__file__))
engine = sys.modules["plantrack_engine"] = type(sys)("plantrack_engine")
engine.__path__ = [os.path.join(os.path.dirname(here), "core")]
main = __import__("plantrack_engine.launch").launch.main
sys.exit(main(sys.argv[1:], "", os.path.join(here, "plantrack").replace(os.sep, "/")))
"""


def _hooks(hooks: Hooks) -> Json:
    found = {}
    for entry in hooks.entries:
        group, words = hooks.group(entry), f"{_COMMAND} {entry.hook} {hooks.host}"
        group["hooks"][0]["command"] = f"sh {words}"
        if hooks is CODEX.hooks:
            # PowerShell has no sh on its path, and git does.
            group["hooks"][0]["commandWindows"] = f"git -c 'alias.plantrack=!sh' plantrack {words}"
        found[entry.event] = [group]
    return {"hooks": found}


def contents() -> dict[str, str]:
    """The text of each generated plugin file, by its path in PlanTrack's checkout."""
    named = {"name": "plantrack", "description": _ABOUT}
    manifest = {**named, "version": VERSION, "author": {"name": "PlanTrack"}}
    documents = {
        ".claude-plugin/marketplace.json": {
            **named,
            "owner": {"name": "PlanTrack"},
            "plugins": [{**named, "source": "./plantrack"}],
        },
        "plantrack/.claude-plugin/plugin.json": {
            **manifest,
            "hooks": "./plugin/claude.json",
            "skills": "./plugin/skills",
        },
        "plantrack/.codex-plugin/plugin.json": {**manifest, "hooks": "./plugin/codex.json"},
        "plantrack/plugin/claude.json": _hooks(CLAUDE.hooks),
        "plantrack/plugin/codex.json": _hooks(CODEX.hooks),
    }
    found = {name: json.dumps(value, indent=2) + "\n" for name, value in documents.items()}
    found["plantrack/plugin/skills/pt/SKILL.md"] = texts.SLASH_SKILL
    found["plantrack/plugin/pt.py"] = _LAUNCHER
    return found


if __name__ == "__main__":
    for name, text in contents().items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")
