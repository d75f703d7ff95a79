import json
import shlex

import pytest

from tests.support.claude import Session


@pytest.fixture
def audit(repo, plantrack):
    def run(files):
        for name, text in files.items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            (repo / name).write_text(text)
        return json.loads(plantrack("audit", "--json").stdout)

    return run


def faults(report):
    return [(one["kind"], one["place"]) for one in report["findings"]]


PROJECT = {
    "cmd/shop/cli/root.go": "",
    "package.json": '{"scripts": {"lint": "x", "test:unit": "x"}}',
    "Makefile": "test build: deps\n\ttrue\n",
    "mise-tasks/lint/go": "",
    ".gitignore": "/cmd/shop/cli/out\nshop\n!cmd/shop\n",
}


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Commands are in `shop/cli/commands`.", "dead_path"),
        ("See [the guide](docs/guide.md).", "dead_path"),
        ("The entry point is cmd/shop/main.go here.", "dead_path"),
        ("@docs/style.md", "dead_path"),
        ("Check with `npm run verify`.", "dead_command"),
        ("Check with `pnpm test:e2e`.", "dead_command"),
        ("Check with `make lint`.", "dead_command"),
        ("Check with `mise run lint:full`.", "dead_command"),
        ("Release with `./scripts/release.sh`.", "dead_command"),
        ("Commands are in `shop/cli`, from `root.go:12` on.", None),
        ("Binaries land in `cmd/shop/cli/out/`.", None),
        ("Rebase on `origin/main`, and import `github.com/spf13/cobra`.", None),
        ("Create `cmd/shop/cli/extra.go` for a new command.", None),
        ("Run `npm run lint && make build V=1 && mise run lint:go && pnpm install`.", None),
        ("Never run `npm run deploy`.", None),
    ],
)
def test_what_is_named_must_exist(audit, line, kind):
    report = audit(PROJECT | {"CLAUDE.md": f"# Shop\n\n{line}\n"})

    assert faults(report) == [(kind, "CLAUDE.md:3")] * bool(kind)


def test_a_bare_name_is_a_fault_once_git_shows_that_it_was_a_file(repo, audit, git):
    assert faults(audit({"CLAUDE.md": "See `cart.py` and `node.js`.", "a/cart.py": ""})) == []
    git("add", "-A")
    git("commit", "-m", "cart")
    git("rm", "a/cart.py")
    git("commit", "-m", "no cart")

    assert [one["text"] for one in audit({})["findings"]] == ["`cart.py` does not exist."]


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        ("Always write dates in UTC.", "- **Write dates in UTC**", "duplicate"),
        ("Always squash commits.", "Never squash commits.", "contradiction"),
        ("Use tabs, not spaces.", "Use spaces instead of tabs.", "contradiction"),
        ("Use pnpm, not npm.", "Use npm, not pnpm.", "contradiction"),
        ("Never run `git add -A`.", "Stage with `git add -A`.", "contradiction"),
        ("Keep functions under 30 lines.", "Keep functions under 30 lines in tests too.", None),
        ("Always squash commits.", "Never squash commits unless asked.", None),
        ("Rewind does not use `git reset`.", "Undo with `git reset`.", None),
    ],
)
def test_two_lines_about_one_thing(audit, first, second, kind):
    report = audit({"CLAUDE.md": f"{first}\n@AGENTS.md\n", "AGENTS.md": second})

    assert [one["kind"] for one in report["findings"]] == [kind] * bool(kind)


def test_each_file_is_listed_once_with_what_it_cost(repo, audit):
    Session(cwd=repo).prompt("go").bash("ls").say("Done.").save()
    (repo / "GEMINI.md").symlink_to("AGENTS.md")
    files = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "word " * 8_000, "web/AGENTS.md": "Hello."}

    report = audit(files | {".claude/rules/go.md": "---\npaths: ['*.go']\n---\nHello there."})

    # Written once at $3.75 a million tokens, and read once at $0.30.
    assert [(f["path"], f["requests"], f["cost_usd"]) for f in report["files"]] == [
        ("CLAUDE.md", 2, 0.0),
        ("AGENTS.md", 2, 0.0405),
        (".claude/rules/go.md", None, None),
        ("web/AGENTS.md", None, None),
    ]
    assert faults(report) == [("too_large", "AGENTS.md:1")]


def test_rules_get_a_verdict_or_none_and_an_offer_that_works(repo, audit, plantrack, git):
    one = Session(cwd=repo).prompt("go").edit("a.py").bash("git commit -m a")
    one.bash("git push origin main").save()
    rules = ["Never push directly to `main`.", "Never use `--no-verify`.", "Do not edit `gen/`."]
    rules += ["Never run `npm publish`.", "Run `pytest` before you push.", "Write short names."]

    found = audit({"CLAUDE.md": "\n".join(rules)})["rules"]

    verdicts = ["broken", "kept", "kept", "never relevant", "broken", "cannot tell"]
    assert [rule["verdict"] for rule in found] == verdicts
    assert git("status", "--porcelain") == "?? CLAUDE.md\n"
    assert "git push origin main" in plantrack("evidence", found[0]["evidence"][0]).stdout
    for rule in (found[0], found[4]):
        plantrack(*shlex.split(rule["offer"])[1:])
    assert [bool(rule["offer"]) for rule in audit({})["rules"]] == [0, 1, 1, 1, 0, 0]
    assert "broken 1 time in 1" in plantrack("audit").stdout
