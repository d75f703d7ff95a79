"""Put one fix in, take one out, or both at once: in the files and in the journal together."""

from dataclasses import dataclass, field

import msgspec

from plantrack.core import api
from plantrack.core.base import files
from plantrack.core.base.files import Json
from plantrack.hosts import HOSTS
from plantrack.install.setup import hooks_installed
from plantrack.retro.fixes import edits
from plantrack.retro.fixes.edits import Edit, Rewrite
from plantrack.retro.inbox.records import PERSONAL, Fix

# What the journal stamps on each event, and so is not copied with one.
_STAMPS = ("v", "uid", "clock", "ts", "by", "author", "host", "session", "id")
_ENTRY_KINDS = ("bug", "decision", "pitfall", "guard", "gate")


def stored_edits(repo: api.Repo | None, fix: Fix) -> list[Edit]:
    """The file edits that the fix made. For a fix from the shared journal, which anyone may have
    written, only those that PlanTrack could have made."""
    return edits.load(repo if fix.uid else None, fix.edits)


def with_its_files(repo: api.Repo, fix: Fix) -> Fix:
    """A copy of the fix that also holds the text of each file that it created, so that undo can
    restore those files."""
    kept = stored_edits(repo, fix)
    for edit in (edit for edit in kept if edit.op == "file"):
        edit.value = files.read_text(f"{repo.root}/{edit.file}")
    stored = [edit.stored(repo) | {"value": edit.value} for edit in kept]
    return msgspec.structs.replace(fix, edits=stored)


@dataclass
class Change:
    repo: api.Repo | None
    edits: list[Edit] = field(default_factory=list)
    events: list[Json] = field(default_factory=list)  # entries among them have no id yet

    def take_out(self, fix: Fix, why: str) -> None:
        own = stored_edits(self.repo, fix)
        self.edits += [edit.reverted() for edit in own if edit.op != "import"]
        state = api.load_state(self.repo) if self.repo else api.State()
        private = {"personal": True} if fix.scope == PERSONAL else {}
        for uid in fix.entries:
            if (entry := state.entry(uid)) and not entry.retracted:
                self.events.append(api.new_event("retract", ref=uid, text=why, **private))
        if fix.uid:
            self.events.append(api.new_event("fix_undone", ref=fix.uid))

    def put_in(
        self, fix: Fix, own_edits: list[Edit], entries: list[Json], again: bool = False
    ) -> None:
        """Add a fix's edits and journal events to this change. With `again`, the fix keeps the time
        of its first acceptance."""
        self.edits += own_edits
        self.events += entries
        if fix.uid:
            data = msgspec.to_builtins(fix)
            data = {key: data[key] for key in data if key not in ("id", "uid", "text")}
            if not again:
                del data["accepted"]
            if fix.replaced and not fix.replaced.uid:
                del data["replaced"]  # a personal fix stays out of the shared journal
            event = api.new_event("fix", id=fix.id, text=fix.text, data=data)
            self.events.append(event | {"uid": fix.uid})

    def put_back(self, fix: Fix) -> Fix:
        """Add to this change what restores a replaced fix. Returns the fix with its new events'
        uids."""
        every = api.read_events(self.repo) if self.repo and fix.entries else []
        old = [one for one in every if one["uid"] in fix.entries and one["kind"] in _ENTRY_KINDS]
        uids = {one["uid"]: api.new_event(one["kind"])["uid"] for one in old}
        entries = []
        for event in old:
            entry = {key: value for key, value in event.items() if key not in _STAMPS}
            if "until" in entry:
                entry["until"] = uids.get(entry["until"], entry["until"])
            entries.append(entry | {"uid": uids[event["uid"]]})
        uid = api.new_event("fix")["uid"] if fix.uid else ""
        restored = msgspec.structs.replace(fix, uid=uid, entries=list(uids.values()))
        self.put_in(restored, stored_edits(self.repo, fix), entries, again=True)
        return restored

    def rewrites(self) -> list[Rewrite]:
        found = edits.rewrites(self.repo, self.edits)
        agents = next((one for one in found if one.name == "AGENTS.md"), None)
        is_emptied = (
            agents is not None and edits.rules(agents.before) and not edits.rules(agents.after)
        )
        if self.repo and is_emptied and not hooks_installed(self.repo):
            # The imports go with the last rule, whether a fix or `uninstall` left them.
            names = [host.import_file for host in HOSTS.values() if host.import_file]
            found += edits.rewrites(
                self.repo, [Edit("import", name, revert=True) for name in names]
            )
        return found + self._unused_imports(found)

    def _unused_imports(self, found: list[Rewrite]) -> list[Rewrite]:
        """The rewrites that remove the imports of each nested AGENTS.md that `found` deletes."""
        gone = [one.name for one in found if one.name.endswith("/AGENTS.md") and not one.after]
        names = [host.import_file for host in HOSTS.values() if host.import_file]
        files = [path.removesuffix("AGENTS.md") + name for path in gone for name in names]
        return edits.rewrites(self.repo, [Edit("import", file, revert=True) for file in files])

    def write_events(self) -> list[Json]:
        def numbered(state: api.State) -> list[Json]:
            return [
                event | {"id": state.tables[event["kind"] + "s"].next_id()}
                if event["kind"] in _ENTRY_KINDS
                else event
                for event in self.events
            ]

        if self.repo is None or not self.events:
            return []
        return api.append(self.repo, api.detect_caller(), numbered)
