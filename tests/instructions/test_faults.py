import pytest

from plantrack.hosts import HOSTS
from plantrack.instructions import load

PROJECT = {
    "src/cart.ts": "write('src/report.json')",
    "web/package.json": '{"scripts": {"build": "x"}}',
    "Makefile": "build:\n\ttrue\n",
    "tools/Extra": "deploy:\n\ttrue\n",
    "docs/guide.md": "",
    ".env.example": "",
    ".claude/settings.local.json": "{}",
}


def faults(files):
    return [(one.kind, one.place) for one in files.faults()]


@pytest.mark.parametrize(
    "text",
    [
        "Run `npm run -w web build`, or `pnpm run --filter web build`.",
        "Run `npm --workspace=web run build`, or `yarn workspace web run build`.",
        "Run `pnpm -C web run build`, or `npm run lint --if-present`.",
        "Run `make -f Makefile build`, `make -j 4 build` and `make -f tools/Extra deploy`.",
        "Run `npm run build:<name>` or `make test-<name>`.",
        "Run `cd ../site && npm run dev`.",
        "```sh\ncd ~/site\nnpm run dev\n```",
        "Prices are in `src/cart`, imported as `src/cart.js`; see `src/cart.total`.",
        "The site is in acme/site. Edit `docs/index.md` in that repo.",
        "## The website\nIt has a separate repository.\n\nEdit `docs/index.md`.",
        "Secrets are in `.env`, hooks in `.claude/settings.json`, totals in `src/report.json`.",
        "Name a branch `docs/typos`, and a module `src/myFeature.ts`.",
        "## Example\nA page is `docs/checkout.md`.",
        "See [`docs/old.md`](docs/guide.md#top).",
    ],
)
def test_what_works_or_lies_elsewhere_is_no_fault(read, text):
    assert faults(read(PROJECT | {"AGENTS.md": text})) == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Run `npm run -w web check`.", "dead_command"),
        ("Run `make -f Makefile check` (not just the build).", "dead_command"),
        ("Prices are in `src/prices.ts`, in this repo.", "dead_path"),
        ("Prices are in `src/cart.py`.", "dead_path"),
        ("Prices are in `src/prices`.", "dead_path"),
    ],
)
def test_the_same_forms_are_faults_where_the_thing_is_missing(read, text, kind):
    assert faults(read(PROJECT | {"AGENTS.md": text})) == [(kind, "AGENTS.md:1")]


@pytest.mark.parametrize(
    ("folder", "is_ours"),
    [
        ("web", True),
        ("tests", True),
        ("tests/fixtures/basic", False),
        ("pkg/testdata", False),
        (".agents/skills/react", False),
        ("skills/react", False),
        ("examples/blog", False),
        ("vendor/lib", False),
        ("packages/cli/templates", False),
    ],
)
def test_another_projects_instructions_are_not_ours(read, folder, is_ours):
    files = read({f"{folder}/AGENTS.md": "See [the guide](guide.md)."})

    assert (len(files.documents), len(files.faults())) == (is_ours, is_ours)


@pytest.mark.parametrize(
    "text",
    [
        "- Avoid `make types` between edits.\n- Regenerate with `make types`.",
        "## Server\n- Use classes.\n## Client\n- Never use classes.",
        "## Server\n- Keep out business logic.\n## Client\n- Keep out business logic.",
        "Do:\n- Mock the clock.\n\nIn browser tests:\n- Never mock the clock.",
        "- Never run `git stash`.\n- Look with `git stash list`.",
        "- Run `pnpm test`.\n- Evals are run with `pnpm test-ai` (not `pnpm test`).",
    ],
)
def test_rules_with_different_reach_neither_repeat_nor_contradict(read, text):
    assert faults(read({"AGENTS.md": text, "Makefile": "types:\n"})) == []


def test_a_copied_file_is_one_fault(read):
    text = "".join(f"- Always check part {number} twice.\n" for number in range(6))

    [fault] = read({"CLAUDE.md": text, "GEMINI.md": text}).faults()

    assert fault.text == "6 of its passages are also in CLAUDE.md. Keep them in one file."


@pytest.mark.parametrize(
    ("claude", "is_loaded"),
    [
        ("@AGENTS.md", True),
        ("Read @./AGENTS.md.", True),
        ("<!-- plantrack:start -->\n\n@AGENTS.md\n\n<!-- plantrack:end -->", True),
        ("Read `AGENTS.md` too.", False),
        ("Read `@AGENTS.md` too.", False),
    ],
)
def test_naming_agents_md_does_not_load_it(read, claude, is_loaded):
    files = read({"CLAUDE.md": claude, "AGENTS.md": "Sign your commits."})

    assert ("claude" in files.documents["AGENTS.md"].hosts) == is_loaded
    assert "claude" in files.readers("AGENTS.md")
    assert faults(files) == ([] if is_loaded else [("not_imported", "CLAUDE.md:1")])


def test_each_host_has_its_own_load(read, repo):
    skill = "---\nname: ship\ndescription: Use it to ship it\n---\n" + "x" * 400
    read(
        {
            "AGENTS.md": "a" * 400 + "<!--" + "c" * 33 + "-->",
            ".claude/rules/all.md": "b" * 40,
            ".claude/rules/go.md": "---\npaths: ['*.go']\n---\n" + "x" * 400,
            ".claude/skills/ship/SKILL.md": skill,
            "web/AGENTS.md": "x" * 400,
        }
    )
    hosts = list(HOSTS.values())

    now = load.per_host(repo, hosts)
    after = load.per_host(repo, hosts, {repo / "AGENTS.md": "a" * 40_000})

    assert [now[name] for name in ("claude", "codex", "gemini", "copilot")] == [121, 110, 0, 131]
    assert (after["claude"], after["codex"]) == (10_021, 8_192)
