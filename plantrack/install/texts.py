"""The small files that `init` writes."""

from plantrack.core.setup.bundle import NOTICE
from plantrack.hosts.hooks import DESCRIPTION

# Git runs it at the root of the repository: see `Hooks.command`.
HOOK_SCRIPT = f"""\
# {NOTICE}
[ "$3" != in-subfolder ] || [ -n "$GIT_PREFIX" ] || exit 0
unset GIT_DIR
for python in python3 python py; do
  "$python" -S .claude/hooks/pt.py "$@" 2>/dev/null && break
done
"""

WRAPPER = f"""\
#!/bin/sh
# {NOTICE}
case $0 in */*) root=${{0%/*}} ;; *) root=. ;; esac
launcher="$root/.claude/hooks/pt.py"
if [ ! -f "$launcher" ]; then
  echo "plantrack: $launcher is missing. Run 'plantrack init'." >&2
  exit 1
fi
# A name may be a stub, or too old. Finding that out costs a start of Python, so it is noted.
note="$root/.claude/hooks/plantrack_engine/__pycache__/python"
recent='import sys; sys.exit(sys.version_info < (3, 9))'
{{ read -r tried <"$note"; }} 2>/dev/null
for name in python3 python py; do
  python=$(command -v "$name") || continue
  if [ "$python" != "$tried" ]; then
    "$python" -SE -c "$recent" </dev/null >/dev/null 2>&1 || continue
    {{ printf '%s\\n' "$python" >"$note"; }} 2>/dev/null
  fi
  exec "$python" -S "$launcher" "$@"
done
echo "plantrack: no Python 3.9 or later was found." >&2
exit 1
"""

WINDOWS_WRAPPER = f'@rem {NOTICE}\r\n@python "%~dp0.claude/hooks/pt.py" %*\r\n'

# The prompt hook intercepts `/pt …`, so the model reads these texts only if the hook did not run.
_SLASH_HEAD = f"""\
description: {DESCRIPTION}
argument-hint: bug|decide|focus|park|status|help …
disable-model-invocation: true
---
"""
SLASH_COMMAND = f"""\
---
{_SLASH_HEAD}
<!-- {NOTICE} -->

PlanTrack's prompt hook did not run, so this command was not saved. Do not act on it. Tell the
user so, and suggest `plantrack doctor`.
"""
# In a plugin, only a skill answers to a bare `/pt`.
SLASH_SKILL = f"""\
---
name: pt
{_SLASH_HEAD}
PlanTrack's prompt hook did not run, so this command was not saved. Do not act on it. Tell the
user so, and that PlanTrack needs a git repository and Python 3.9 or later.
"""


def deep_code_skill(cli: str, instructions_file: str) -> str:
    return f"""\
---
name: plantrack
description: The project's journal of decisions, bugs and open threads. Use before any task.
---

<!-- {NOTICE} -->

No hook hands you the journal here. Before any task, and again after a compaction, run
`PLANTRACK_AGENT=1 {cli} status`. Then follow the PlanTrack section of `{instructions_file}`,
with `PLANTRACK_AGENT=1` before each command, so that what you write is marked as an agent's.
"""
