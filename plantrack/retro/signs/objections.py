"""Which command or edit a person's remark objects to.

A remark is tied to a habit by what the agent had just done, and by the words of that action which
the remark names. So "pas de add -A" and "stop staging everything" meet.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import PurePosixPath

from plantrack.analysis.language import commands, cues
from plantrack.analysis.language import sentences as say
from plantrack.analysis.language.commands import HABITS, Habit
from plantrack.analysis.language.subjects import subject
from plantrack.analysis.records import Call, Moment, sessions
from plantrack.core.shell import kinds
from plantrack.core.shell.commands import program as program_of
from plantrack.instructions import rules
from plantrack.retro.project import Project

_PUSHBACK = {"reproach", "refusal", "prohibit", "stopped"}
# A shorter extension ("the json") is no name for one file.
_EXTENSION = 7
# Subcommands that a ban more often uses as plain words: "don't add comments".
_ORDINARY = kinds.names(
    "add, remove, create, edit, run, test, build, check, show, log, update, commit, push, comment"
)
# A remark is short. In a long brief, a command's name and a "not" meet by chance.
_REMARK = 500


def does(call: Call, habit: Habit) -> bool:
    pattern = commands.pattern_of(habit.pattern)
    if call.command:
        return bool(pattern.runs_in(commands.read(call.command, call.shell)))
    return pattern.covers(call.edited)


def _known(words: list[str]) -> list[Habit]:
    return [habit for habit in HABITS if habit.covers(words)]


def _about_command(words: list[str], text: str) -> Habit | None:
    """The habit that the person's `text` objects to in this command: a known risky one, the wrong
    tool, a flag, or the command itself. None if it names none."""
    program = program_of(words[0])
    head = [program, *commands.head(words)[1:]]
    said = " ".join(say.code_words(text)).split()
    flags = [word for word in words if word.startswith("-") and word in said]
    for habit in _known(words):
        named = "any" in habit.pattern and any(habit.covers([*head, flag]) for flag in flags)
        if named or cues.has(habit.name, text, "topics"):
            return habit
    for rival in commands.rivals(program):
        named = rules.prefers(text, rival, program) or rules.only_names(text, rival)
        if named and rival not in words:
            return commands.swap(program, rival)
    name = " ".join(head)
    if not commands.is_plain(name):
        return None
    for flag in flags:
        if commands.is_plain(flag) and say.forbids(text, flag):
            pattern = {"command": head, "any": [flag]}
            return Habit(f"{name} {flag}", pattern, f"Do not run `{name}` with `{flag}`.")
    # "Do not stash anything" names `git stash`.
    if len(head) > 1 and head[-1] not in _ORDINARY and say.forbids(text, head[-1], reach=0):
        return Habit(name, {"command": head}, f"Do not run `{name}` unless you are asked to.", True)
    # A lone word such as "make" or "find" is a command only where the text treats it as one.
    if say.forbids(text, name, reach=2) and (
        name not in commands.EVERYDAY or say.follows("use", text, name, 0)
    ):
        return Habit(name, {"command": head}, f"Do not run `{name}` unless you are asked to.", True)
    return None


def _is_nameable(path: str) -> bool:
    return not path.startswith(("/", "..")) and commands.is_plain(path)


def _editing(glob: str) -> Habit:
    what = f"the files under `{glob}`" if glob.endswith("/") else f"`{glob}`"
    return Habit(glob, {"paths": [glob]}, f"Do not edit {what}.")


def _just_edited(moment: Moment) -> Habit | None:
    """The habit of editing the one file, or generated folder, that the agent had just edited: what
    a remark means by "that file". None if there were several."""
    paths = {path for call in moment.calls for path in call.edited}
    globs = {_generated_folder(path) or path for path in paths}
    return _editing(globs.pop()) if len(globs) == 1 and all(map(_is_nameable, paths)) else None


def _generated_folder(path: str) -> str:
    folders = reversed(PurePosixPath(path).parents)
    return next((f"{folder}/" for folder in folders if folder.name in commands.GENERATED), "")


def _about_file(path: str, text: str) -> Habit | None:
    if not _is_nameable(path):
        return None
    file = PurePosixPath(path)
    names = [(path, path), (file.name, path)]
    if len(file.suffix[1:]) >= _EXTENSION:
        names.append((file.suffix[1:], path))
    names += [
        (name, f"{folder}/") for folder in file.parents[:-1] for name in (str(folder), folder.name)
    ]
    alone = [hit[0] for hit in cues.find("left_alone", cues.fold(text))]
    for name, glob in names:
        told = say.follows("hands_off", text, name, reach=3)
        told = told or any(say.mentions(phrase, name) for phrase in alone)
        if told and (not name.isalnum() or say.ends_phrase(text, name)):
            return _editing(glob)
    return None


def objection(moment: Moment) -> Habit | None:
    """The habit that a remark names, among the things that the agent had just done."""
    text = say.own_words(moment.text)
    if not moment.typed or not 0 < len(text) <= _REMARK:
        return None
    objects = moment.kind in ("correction", "rejection")
    for call in reversed(moment.calls if objects else ()):
        ran = commands.parse(call.command)
        found = [
            *(_about_command(words, text) for words in ran),
            *(_about_file(path, text) for path in call.edited),
        ]
        if habit := next(filter(None, found), None):
            return habit
    if objects and cues.has("off_limits", text) and (habit := _just_edited(moment)):
        return habit
    # "Commit this, and no `git add -A`" needs no action before it to be understood.
    banned = {habit.name for habit in rules.forbidden(text)} if " -" in text else set()
    return next(
        (habit for habit in HABITS if habit.name in banned and "any" in habit.pattern), None
    )


def _is_wordless(moment: Moment) -> bool:
    """Whether the moment objects without saying to what: a rejection with no reason, or a bare "not
    again"."""
    if moment.kind == "rejection":
        # Whatever the reason ("the billing job needs it"), a risky command was refused.
        ran = commands.parse(moment.calls[-1].command)
        risky = any("any" in habit.pattern for words in ran for habit in _known(words))
        return risky or len(subject(moment.text)) <= 1
    if moment.kind != "correction" or not moment.calls:
        return False
    # "Still broken" is about the result, whatever command came last.
    fails = moment.signs & {"persists", "symptom", "pasted_error"}
    again = cues.has("again", moment.text) and "symptom" not in moment.signs
    pushes_back = again or bool(moment.signs & _PUSHBACK and not fails)
    return pushes_back and len(subject(moment.text)) <= 1 and not say.is_question(moment.text)


def _refused_again(moments: list[Moment]) -> set[Moment]:
    """Rejections of the very same command in several sessions, whatever their reasons."""
    groups: dict[str, list[Moment]] = defaultdict(list)
    for moment in moments:
        if moment.kind == "rejection" and moment.calls[-1].command:
            groups[moment.calls[-1].command].append(moment)
    return {
        moment
        for group in groups.values()
        if sessions(group) >= 2
        for moment in group
        # The person's own rule says it better.
        if not any(map(say.is_standing, say.sentences(moment.text)))
    }


def _suspects(moment: Moment) -> Iterator[Habit]:
    """The habits that a wordless objection may be aimed at, judged by the agent's last call."""
    # After a push or a clean build, a bare "nope" says that the fix did not work.
    if moment.kind == "correction" and moment.signs & _PUSHBACK <= {"refusal"}:
        return
    ran = commands.parse(moment.calls[-1].command)
    known = [found[0] for words in ran if (found := _known(words))]
    # After an edit and its commit, "that's wrong" is about the edit.
    edited = moment.kind == "correction" and any(call.edited for call in moment.calls)
    yield from (habit for habit in known if "any" in habit.pattern or not edited)
    if moment.kind == "rejection" and (edit := _just_edited(moment)):
        yield replace(edit, text=edit.text.replace("Do not edit", "Ask before editing"), asks=True)
    if moment.kind == "rejection" and len(ran) == 1 and not known:
        name = " ".join([program_of(ran[0][0]), *commands.head(ran[0])[1:]])
        if commands.is_plain(name) and not commands.is_read_only(ran[0]):
            yield Habit(name, {"command": name.split()}, f"Ask before running `{name}`.", True)


@dataclass
class Objection:
    habit: Habit
    named: list[Moment] = field(default_factory=list)  # the remarks that name it
    wordless: list[Moment] = field(default_factory=list)  # bare refusals that followed it

    @property
    def moments(self) -> list[Moment]:
        return self.named + self.wordless


def objections(project: Project) -> list[Objection]:
    found: dict[str, Objection] = {}
    wordless = []
    refused_again = _refused_again(project.moments)
    for moment in project.moments:
        if not moment.typed or "resent" in moment.signs:
            continue
        if habit := objection(moment):
            found.setdefault(habit.name, Objection(habit)).named.append(moment)
        elif _is_wordless(moment) or moment in refused_again:
            wordless.append(moment)
    named = [one.habit for one in found.values()]
    for moment in wordless:
        spoken_of = (habit for habit in named if does(moment.calls[-1], habit))
        if habit := next(chain(spoken_of, _suspects(moment)), None):
            found.setdefault(habit.name, Objection(habit)).wordless.append(moment)
    return list(found.values())
