import random
from collections import Counter

import pytest

from plantrack.core.base.errors import PlanTrackError
from plantrack.hosts import HOSTS
from plantrack.instructions import line_edits, mending, moving, revision
from plantrack.instructions.line_edits import LinesChanged
from plantrack.instructions.moving import Target


def written(text):
    return Counter(line for line in text.removeprefix("\ufeff").splitlines() if line)


def some_file(chance, again=True):
    lines = []
    for number in range(chance.randint(1, 12)):
        lines += [""] * (bool(lines) and chance.random() < 0.4)
        lines.append("- said again." if again and chance.random() < 0.3 else f"- rule {number}.")
    end = chance.choice(["\n", "\r\n"])
    return chance.choice(["", "\ufeff"]) + end.join(lines) + chance.choice([end, end, ""])


def some_edit(chance, text, name):
    lines = text.removeprefix("\ufeff").splitlines()
    first = chance.choice([at for at, line in enumerate(lines, 1) if line])
    last = first + (first < len(lines) and bool(lines[first]) and chance.random() < 0.3)
    return line_edits.replacing(text, first, last, chance.choice([[], [f"- new {name}."]]))


@pytest.mark.parametrize("seed", range(3))
def test_an_edit_that_is_undone_at_once_leaves_every_byte(seed):
    chance = random.Random(seed)
    for _ in range(500):
        text = some_file(chance, again=False)
        edit = some_edit(chance, text, "words")
        edited = line_edits.apply(text, edit)

        assert line_edits.revert(edited, edit) == text or not written(edited)


@pytest.mark.parametrize("seed", range(5))
def test_edits_and_undos_in_any_order_among_a_persons_changes_lose_no_line(seed):
    chance = random.Random(seed)
    for _ in range(300):
        text = some_file(chance)
        expected, proposed, accepted = written(text), [], []
        for step in range(25):
            action = chance.choice(["propose", "accept", "undo", "add", "change"])
            if action == "propose" and written(text):
                proposed.append(some_edit(chance, text, step))
            elif action == "accept" and proposed:
                edit = proposed.pop(chance.randrange(len(proposed)))
                if line_edits.can_apply(text, edit):
                    text = line_edits.apply(text, edit)
                    expected = expected - Counter(edit.old) + Counter(edit.new)
                    accepted.append(edit)
            elif action == "undo" and accepted:
                edit = accepted.pop(chance.randrange(len(accepted)))
                before, text = text, line_edits.revert(text, edit)
                if text != before:
                    expected = expected - Counter(edit.new) + Counter(edit.old)
                else:
                    # Only if the person has since changed its new line.
                    assert edit.new and edit.new[0] not in written(text)
            elif action in ("add", "change") and written(text):
                line, own = chance.choice(list(written(text))), f"- mine {step}."
                new = f"{own}\n{line}" if action == "add" else own
                text = text.replace(line, new, 1)
                expected = expected - Counter([line]) + Counter(new.split("\n"))
            assert written(text) == expected


def test_an_edit_keeps_the_files_own_line_ends():
    text = "\ufeff- one\r\n- two\n- three"

    def after(line, new):
        return line_edits.apply(text, line_edits.replacing(text, line, line, new))

    assert after(1, ["- a", "  b"]) == "\ufeff- a\r\n  b\r\n- two\n- three"
    assert after(3, ["- 3"]) == "\ufeff- one\r\n- two\n- 3"
    assert after(1, []) == "\ufeff- two\n- three"


def test_an_edit_follows_its_lines_and_is_refused_once_they_change():
    text = "# A\n- twice\n# B\n- twice\n"
    edit = line_edits.replacing(text, 4, 4, [])

    assert line_edits.apply("x\ny\n" + text, edit) == "x\ny\n# A\n- twice\n# B\n"
    for changed in ("# A\n- twice\n# B\n- twice, please\n", "# A\n- twice\n# B\n"):
        with pytest.raises(LinesChanged):
            line_edits.apply(changed, edit)


@pytest.fixture
def mended(read, commit, git):
    """What the mendings make of a text, after a rename and the deletion of two scripts."""
    body = "".join(f"export const price{number} = {number}\n" for number in range(20))
    scripts = '{"scripts": {\n"lint": "x",\n%s"test": "x"\n}}'
    before = {"src/old/cart.ts": body, "scripts/ship.sh": "ship", "scripts/keep.sh": "keep"}
    read(before | {"package.json": scripts % '"e2e": "y",\n'})
    commit()
    git("mv", "src/old", "src/mid")
    commit()
    git("mv", "src/mid", "src/shop")
    git("rm", "scripts/ship.sh")
    read({"package.json": scripts % ""})
    commit()

    def run(text):
        files = read({"AGENTS.md": text})
        document = files.documents["AGENTS.md"]
        for one in mending.mendings(document, files.dead(document)):
            text = line_edits.apply(text, one.edit)
        return text

    return run


def test_a_renamed_path_is_followed_however_it_is_written(mended):
    text = (
        "- **Prices**: `src/old/cart.ts:12`, in\n  `old/cart.ts`.\n- See [it](./src/old/cart.ts).\n"
        "- Never edit `src/old/`.\n```sh\nnode src/old/cart.ts\n```\n"
    )
    history = "\nPrices moved from `src/old/cart.ts`.\n"

    assert mended(text + history) == text.replace("old/", "shop/") + history


def test_only_a_line_that_says_nothing_else_goes_with_its_script(mended):
    gone = "- Deploy with `./scripts/ship.sh`.\n- Browser tests: `npm run e2e`\n"
    kept = (
        "- Deploy with `./scripts/ship.sh`, and never on a Friday.\n"
        "- Run `./scripts/ship.sh && npm run lint`.\n"
        "- Deploy with `./scripts/ship.sh`:\n  - The token is in the vault.\n"
        "- Deploy with `./scripts/never-committed.sh`.\n"
    )

    assert mended(gone + kept) == kept


def test_new_words_take_the_layout_of_the_old():
    text = "Answer " + "very " * 12 + "soon with `make all test` - or say why not."

    assert revision.laid_out(text, ["   - [ ] Be quick", "     about it."]) == [
        "   - [ ] Answer " + "very " * 12 + "soon",
        "         with `make all test` - or say why not.",
    ]


SECTION = "## Web\n\nIn pages:\n- Use [our tokens](docs/tokens.md), and never a literal colour.\n"


def planned(read, target, hosts, line=3, **more):
    project = {"web/a.css": "", "AGENTS.md": f"# Shop\n\n{SECTION}\n## Git\n"}
    files = read(project | more)
    document = files.documents["AGENTS.md"]
    passage = next(one for one in document.passages if one.first == line)
    return moving.plan(passage, target, document, [HOSTS[name] for name in hosts], files.tree)


@pytest.mark.parametrize(
    ("target", "hosts", "files", "imports", "pointer"),
    [
        (Target("web/"), ["claude", "copilot"], ["web/AGENTS.md"], [], False),
        (Target("web/**"), ["gemini", "codex"], ["web/AGENTS.md"], ["web/GEMINI.md"], True),
        (Target("*.css"), ["claude", "copilot"], [".claude/rules/css.md"], [], False),
        (Target("*.css"), ["claude", "gemini"], [".claude/rules/css.md"], [], True),
        (
            Target("Style", "styling"),
            ["copilot", "claude"],
            [".claude/skills/style/SKILL.md"],
            [],
            False,
        ),
    ],
)
def test_a_move_goes_where_each_host_finds_it(read, target, hosts, files, imports, pointer):
    edit, move = planned(read, target, hosts)

    assert (move.files, move.imports, bool(edit.new)) == (files, imports, pointer)
    assert edit.old == SECTION.splitlines()


def test_a_moved_rule_takes_its_heading_its_condition_and_its_links(read):
    _, move = planned(read, Target("web"), ["claude"], line=6, **{"CLAUDE.md": "@AGENTS.md"})

    assert move.imports == ["web/CLAUDE.md"]
    assert move.lines == SECTION.replace(":\n", ":\n\n").replace("(docs", "(../docs").splitlines()


@pytest.mark.parametrize(
    ("target", "more", "why"),
    [
        (Target("../other"), {}, "no folder or file"),
        (Target("*.css"), {".gitignore": ".claude/"}, "git ignores"),
        (Target("ship", "shipping"), {".claude/skills/ship/SKILL.md": "Mine"}, "exists already"),
    ],
)
def test_a_move_that_would_lose_the_rule_is_refused(read, target, more, why):
    with pytest.raises(PlanTrackError, match=why):
        planned(read, target, ["claude"], **more)
