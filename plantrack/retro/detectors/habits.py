"""Commands and edits that the person objects to.

A remark is tied to a habit by what the agent had just done, and by the words of that action which
the remark names. So "pas de add -A" and "stop staging everything" meet in one theme.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from plantrack.core import patterns, shell
from plantrack.retro.language import commands, cues, wording
from plantrack.retro.language.commands import HABITS, Habit
from plantrack.retro.model import Call, Signal, Theme, sessions
from plantrack.retro.signals.history import History

_PUSHBACK = {"reproach", "refusal", "prohibit", "stopped"}
# A shorter extension ("the json") is no name for one file.
_EXTENSION = 7
# A remark is short. In a long brief, a command's name and a "not" meet by chance.
_REMARK = 500


def does(call: Call, habit: Habit) -> bool:
    return patterns.matches(habit.pattern, call.command, call.edited)


def _known(words: list[str]) -> list[Habit]:
    return [habit for habit in HABITS if habit.covers(words)]


def _about_command(words: list[str], text: str) -> Habit | None:
    """What the text objects to in this command, the most precise reading first."""
    program, head = shell.program(words[0]), commands.head(words)
    said = " ".join(wording.code_words(text)).split()
    flags = [word for word in words if word.startswith("-") and word in said]
    for habit in _known(words):
        named = "any" in habit.pattern and any(habit.covers([*head, flag]) for flag in flags)
        if named or cues.has(habit.name, text, "topics"):
            return habit
    for rival in commands.rivals(program):
        named = wording.prefers(text, rival, program) or wording.only_names(text, rival)
        if named and rival not in words:
            return commands.swap(program, rival)
    name = " ".join(head)
    if not commands.is_plain(name):
        return None
    for flag in flags:
        if commands.is_plain(flag) and wording.forbids(text, flag):
            pattern = {"command": head, "any": [flag]}
            return Habit(f"{name} {flag}", pattern, f"Do not run `{name}` with `{flag}`.")
    # A lone word such as "make" or "find" is a command only where the text treats it as one.
    if wording.forbids(text, name, reach=2) and (
        name not in commands.EVERYDAY or wording.follows("use", text, name, 0)
    ):
        return Habit(name, {"command": head}, f"Do not run `{name}` unless you are asked to.", True)
    return None


def _is_nameable(path: str) -> bool:
    return not path.startswith(("/", "..")) and commands.is_plain(path)


def _editing(glob: str) -> Habit:
    what = f"the files under `{glob}`" if glob.endswith("/") else f"`{glob}`"
    return Habit(glob, {"paths": [glob]}, f"Do not edit {what}.")


def _just_edited(signal: Signal) -> Habit | None:
    """What "that file" is, when there is no doubt."""
    paths = {path for call in signal.calls for path in call.edited}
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
    names += [(file.suffix[1:], path)] * (len(file.suffix[1:]) >= _EXTENSION)
    names += [
        (name, f"{folder}/") for folder in file.parents[:-1] for name in (str(folder), folder.name)
    ]
    alone = [hit[0] for hit in cues.find("left_alone", cues.fold(text))]
    for name, glob in names:
        told = wording.follows("hands_off", text, name, reach=3)
        told = told or any(wording.mentions(phrase, name) for phrase in alone)
        if told and (not name.isalnum() or wording.ends_phrase(text, name)):
            return _editing(glob)
    return None


@lru_cache(maxsize=65536)
def objection(signal: Signal) -> Habit | None:
    """The habit that a remark names, among the things that the agent had just done."""
    text = wording.own_words(signal.text)
    if not signal.typed or not 0 < len(text) <= _REMARK:
        return None
    objects = signal.kind in ("correction", "rejection")
    for call in reversed(signal.calls if objects else ()):
        found = [
            *(_about_command(words, text) for words in commands.parse(call.command)),
            *(_about_file(path, text) for path in call.edited),
        ]
        if habit := next(filter(None, found), None):
            return habit
    if objects and cues.has("off_limits", text) and (habit := _just_edited(signal)):
        return habit
    # "Commit this, and no `git add -A`" needs no action before it to be understood.
    banned = {habit.name for habit in wording.forbidden(text)} if " -" in text else set()
    return next(
        (habit for habit in HABITS if habit.name in banned and "any" in habit.pattern), None
    )


def _is_wordless(signal: Signal) -> bool:
    """A rejection with no reason, or a bare "not again": the action alone says what was wrong."""
    if signal.kind == "rejection":
        # Whatever the reason ("the billing job needs it"), a risky command was refused.
        ran = commands.parse(signal.calls[-1].command)
        risky = any("any" in habit.pattern for words in ran for habit in _known(words))
        return risky or len(wording.subjects(signal.text)) <= 1
    # "Still broken" is about the result, whatever command came last.
    fails = signal.signs & {"persists", "symptom", "pasted_error"}
    again = cues.has("again", signal.text) and "symptom" not in signal.signs
    pushes_back = signal.kind == "correction" and (
        again or bool(signal.signs & _PUSHBACK and not fails)
    )
    vague = len(wording.subjects(signal.text)) <= 1 and not wording.is_question(signal.text)
    return pushes_back and vague and bool(signal.calls)


def _refused_again(signals: list[Signal]) -> set[Signal]:
    """Rejections of the very same command in several sessions, whatever their reasons."""
    groups: dict[str, list[Signal]] = defaultdict(list)
    for signal in signals:
        if signal.kind == "rejection" and signal.calls[-1].command:
            groups[signal.calls[-1].command].append(signal)
    return {
        signal
        for group in groups.values()
        if sessions(group) >= 2
        for signal in group
        # The person's own rule says it better.
        if not any(map(wording.is_standing, wording.sentences(signal.text)))
    }


def _suspects(signal: Signal) -> Iterator[Habit]:
    """What a wordless refusal may be about."""
    # After a push or a clean build, a bare "nope" says that the fix did not work.
    if signal.kind == "correction" and signal.signs & _PUSHBACK <= {"refusal"}:
        return
    ran = commands.parse(signal.calls[-1].command)
    known = [found[0] for words in ran if (found := _known(words))]
    # After an edit and its commit, "that's wrong" is about the edit.
    edited = signal.kind == "correction" and any(call.edited for call in signal.calls)
    yield from (habit for habit in known if "any" in habit.pattern or not edited)
    if signal.kind == "rejection" and (edit := _just_edited(signal)):
        yield replace(edit, text=edit.text.replace("Do not edit", "Ask before editing"), asks=True)
    if signal.kind == "rejection" and len(ran) == 1 and not known:
        name = commands.name(ran[0])
        if commands.is_plain(name) and not commands.is_read_only(ran[0]):
            yield Habit(name, {"command": name.split()}, f"Ask before running `{name}`.", True)


def objections(signals: list[Signal]) -> list[tuple[Habit, list[Signal], list[Signal]]]:
    """Each habit, with the signals that name it and the wordless ones that followed it."""
    habits: dict[str, Habit] = {}
    named: dict[str, list[Signal]] = defaultdict(list)
    wordless: dict[str, list[Signal]] = defaultdict(list)
    rest = []
    refused_again = _refused_again(signals)
    for signal in signals:
        if not signal.typed or "resent" in signal.signs:
            continue
        if habit := objection(signal):
            habits.setdefault(habit.name, habit)
            named[habit.name].append(signal)
        elif _is_wordless(signal) or signal in refused_again:
            rest.append(signal)
    for signal in rest:
        last = signal.calls[-1]
        spoken = [habits[name] for name in named if does(last, habits[name])]
        for habit in (spoken or list(_suspects(signal)))[:1]:
            habits.setdefault(habit.name, habit)
            wordless[habit.name].append(signal)
    return [(habit, named.get(name, []), wordless[name]) for name, habit in habits.items()]


def _stands(habit: Habit, signal: Signal) -> bool:
    """Whether one remark is enough: it chooses a tool, says "never", or was already a repeat."""
    parts = wording.sentences(signal.text)
    if any(cues.has("not_standing", part) for part in parts):
        return False
    # "Should we use pnpm?" and "CI does use yarn" choose nothing.
    told = [part for part in parts if not wording.is_question(part) and not _describes(part)]
    chooses = habit.instead and any(wording.prefers(one, habit.instead, habit.name) for one in told)
    return bool(chooses) or any(map(wording.is_standing, told))


def _recurs(habit: Habit, signals: list[Signal]) -> bool:
    # Within one session, a file may be off limits for that task alone.
    of_task = "paths" in habit.pattern and not any(cues.has("generated", s.text) for s in signals)
    return (sessions(signals) if of_task else len(signals)) >= 2


def _describes(sentence: str) -> bool:
    return cues.has("remark", sentence.rpartition(", ")[2])


def _mostly_refused(habit: Habit, refusals: list[Signal], calls: list[Call]) -> bool:
    known = habit in HABITS and "any" in habit.pattern
    rejected = sum(signal.kind == "rejection" for signal in refusals)
    enough = len(refusals) >= 3 or (rejected >= 2 and (known or sessions(refusals) >= 2))
    # Edits to one file are refused for what they hold, unless it happens session after session.
    enough &= "paths" not in habit.pattern or (rejected >= 3 and sessions(refusals) >= 2)
    return enough and 3 * len(refusals) >= 2 * sum(does(call, habit) for call in calls)


def _in_own_words(habit: Habit, named: list[Signal]) -> Habit:
    """The person's sentence knows when the command is wrong, which a template does not."""
    said = (
        wording.as_instruction(part)
        for signal in named
        for part in wording.sentences(signal.text)
        if not wording.is_question(part)
    )
    fit = [
        text for text in said if cues.has("imperative", text) and wording.forbids(text, habit.name)
    ]
    return replace(habit, text=max(fit, key=len)) if fit and habit.asks else habit


def _with_remedy(
    habit: Habit, named: list[Signal], others: list[Signal], history: History
) -> Habit:
    """Add what to do instead, where the person said it and the agent then did it."""
    if habit in HABITS or habit.instead:
        return habit
    remedies = Counter(
        name
        for signal in named + others
        if signal.span
        for call in history.calls_in(signal.span.file, signal.span.first, signal.span.last)[:3]
        for name in map(commands.name, commands.parse(call.command))
        if call.outcome == "ok" and not does(call, habit) and not habit.name.startswith(name)
        if commands.is_plain(name) and wording.mentions(signal.text, name)
    )
    if not remedies:
        return _in_own_words(habit, named)
    remedy = remedies.most_common(1)[0][0]
    refusal = habit.text.removesuffix(".").removesuffix(" unless you are asked to")
    refusal = refusal.replace("Ask before running", "Do not run")
    return replace(habit, text=f"{refusal}: use `{remedy}` instead.", asks=False, instead=remedy)


def theme(habit: Habit, signals: list[Signal]) -> Theme:
    verb = "edits" if "paths" in habit.pattern else "runs"
    return Theme(
        key=f"habit:{habit.name}",
        title=f"The agent {verb} `{habit.name}`",
        type="rule",
        text=habit.text,
        signals=signals,
        friction=habit.friction,
        options={"guard": habit.pattern, "touches": habit.pattern.get("paths", [])},
    )


def themes(signals: list[Signal], calls: list[Call], history: History) -> Iterator[Theme]:
    for habit, named, wordless in objections(signals):
        if named:
            holds = _recurs(habit, named + wordless) or any(_stands(habit, one) for one in named)
        else:
            holds = _mostly_refused(habit, wordless, calls)
        if holds:
            yield theme(_with_remedy(habit, named, wordless, history), named + wordless)
