"""The index, the `map` commands, and what the hooks take from them."""

import json
import os
import subprocess
import sys
import time

import pytest

from plantrack import settings
from plantrack.codemap import index, parsing, updating
from plantrack.core.checkout.repo import require
from plantrack.core.recall import map_lookup
from tests.support.messages_api import MessagesApi

SECRET = "ghp_" + "a1B2" * 9
SHOP = {
    "shop/cart.py": "class Cart:\n    def add_item(self): ...\ndef total_price(cart): ...",
    "shop/page.py": "from .cart import total_price\ndef show():\n    total_price(1)",
    "main.py": "from shop import page\npage.show()",
    "mail/invoice.py": f"TOKEN = '{SECRET}'\ndef send(key='{SECRET}'):\n    return 'body text'",
}


@pytest.fixture
def shop(write):
    write(SHOP)


def dump():
    with index.fresh(require()) as database:
        tables = ("definitions", "links", "depends", "terms")
        return [sorted(database.execute(f"SELECT * FROM {table}")) for table in tables]


def test_a_dot_in_an_r_name_is_no_owner(plantrack, write):
    write({"tidy.R": "clean.names <- function(x) {\n  x\n}\n"})

    first = plantrack("map", "find", "clean").stdout.splitlines()[0]

    assert first == "tidy.R:1: clean.names <- function(x)"


def test_the_three_questions(plantrack, shop, repo):
    assert plantrack("map", "find", "add", "item").stdout == (
        "shop/cart.py:2: def add_item(self) (in Cart)\n"
    )
    assert plantrack("map", "callers", "cart.py:total_price", cwd=repo / "shop").stdout == (
        "shop/cart.py:3: def total_price(cart)\n  shop/page.py:3: show\n"
    )
    assert json.loads(plantrack("map", "impact", "shop/cart.py", "--json").stdout)[
        "dependents"
    ] == [
        {"file": "shop/page.py", "depth": 1, "through": "shop/cart.py", "uses": ["total_price"]},
        {"file": "main.py", "depth": 2, "through": "shop/page.py", "uses": ["show"]},
    ]
    assert "map find" in plantrack("map", "callers", "nothing", status=1).stderr
    assert "not in the code map" in plantrack("map", "impact", "README.md", status=1).stderr


def test_a_signature_stops_before_the_body(write):
    write(
        {
            "a.py": "def f(\n    x,\n):\n    # private\n    return 1",
            "b.js": "const g = (x) => private(x)",
            "c.kt": "fun h(x: Int) = private(x)",
            "d.c": "#define I(x) private(x)",
        }
    )

    assert [row[-1] for row in dump()[0]] == [
        "def f(x)",
        "g = (x) =>",
        "fun h(x: Int)",
        "#define I(x)",
    ]


def test_the_index_is_ignored_and_holds_no_secret(shop, git):
    before = git("status", "--porcelain")
    dump()

    assert git("status", "--porcelain") == before
    with open(map_lookup.index_path(require()), "rb") as file:
        assert b"a1B2" not in file.read()


@pytest.mark.parametrize(
    "change",
    [
        {"shop/cart.py": "\n\ndef total_price(cart): ..."},
        {"shop/cart.py": SHOP["shop/cart.py"].replace("total_price", "total_prize")},
        {"shop/cart.py": SHOP["shop/cart.py"].replace("(cart)", "(cart) -> Cart")},
        {"shop/page.py": "from .cart import total_price as show"},
        {"shop/__init__.py": "from . import cart as page"},
        {"shop/page.py": None},
    ],
)
def test_a_refreshed_index_equals_a_fresh_one(shop, write, repo, change):
    write({"use.py": "from shop.cart import total_price\ntotal_price().add_item()"})
    before = dump()
    for name, text in change.items():
        write({name: text}) if text else (repo / name).unlink()
    refreshed = dump()
    os.unlink(map_lookup.index_path(require()))

    assert before != refreshed == dump()


def test_only_what_changed_is_parsed(shop, write, monkeypatch):
    dump()
    parse, parsed = parsing.parse, []
    monkeypatch.setattr(parsing, "parse", lambda *both: parsed.append(both[1]) or parse(*both))
    write({"main.py": "pass", "shop/page.py": SHOP["shop/page.py"]})
    dump()

    assert parsed == [b"pass"]


def test_workers_build_what_one_process_does(shop, monkeypatch):
    alone = dump()
    os.unlink(map_lookup.index_path(require()))
    monkeypatch.setattr(updating, "_FILES_FOR_WORKERS", 2)

    assert dump() == alone


def test_what_is_no_source_of_the_project_is_left_out(plantrack, write, repo, home):
    (home / "outside.py").write_text("def outside(): ...")
    (repo / "link.py").symlink_to(home / "outside.py")
    (repo / "latin.py").write_bytes(b"# caf\xe9\r\ndef kept(): ...\r\n")
    (repo / os.fsdecode(b"caf\xe9.py")).write_text("def unnamed(): ...")
    write({".gitignore": "out/", "out/a.py": "def a(): ...", "node_modules/b.js": "function b(){}"})
    write({"app.min.js": "function m(){};" * 2_000})
    report = json.loads(plantrack("map", "build", "--json").stdout)

    assert (report["files"], report["definitions"]) == (1, 1)
    assert report["skipped"] == [
        {"file": "app.min.js", "reason": "binary or minified"},
        {"file": "link.py", "reason": "not a regular file"},
    ]


def test_a_damaged_index_is_rebuilt(shop):
    before = dump()
    with open(map_lookup.index_path(require()), "wb") as file:
        file.write(b"rubbish" * 1_000)

    assert dump() == before


def test_each_worktree_has_its_own_map(plantrack, shop, git, repo):
    git("worktree", "add", "-q", repo.parent / "other")

    assert "Nothing" in plantrack("map", "find", "Cart", cwd=repo.parent / "other").stdout
    assert "class Cart" in plantrack("map", "find", "Cart").stdout


def hook(name, **payload):
    command = [sys.executable, "-S", ".claude/hooks/pt.py", name]
    given = json.dumps({"session_id": "s", **payload})
    said = subprocess.run(command, input=given, text=True, capture_output=True, check=True).stdout
    return json.loads(said)["hookSpecificOutput"]["additionalContext"] if said.strip() else ""


def test_hooks_use_the_map_only_when_it_is_on_and_build_it_by_themselves(plantrack, shop, repo):
    plantrack("init")
    prompt = {"prompt": "why is total_price wrong on the invoices?"}
    assert "Code map" not in hook("hook-prompt", **prompt)

    plantrack("config", "map", "on")
    deadline = time.monotonic() + 60
    while not (said := hook("hook-prompt", **prompt)) and time.monotonic() < deadline:
        time.sleep(0.2)
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(repo / "shop/cart.py")}}

    assert said == (
        "Code map, files that may concern this:\n"
        "- shop/cart.py:3 defines total_price\n"
        "- mail/invoice.py: TOKEN, send"
    )
    assert hook("hook-prompt", prompt="thanks, please go on") == ""
    assert hook("hook-filelog", **edit) == (
        "Code map, what depends on shop/cart.py:\n- shop/page.py: total_price"
    )


def test_what_a_hook_adds_stays_within_its_budget(write, monkeypatch):
    monkeypatch.setattr(map_lookup, "_refresh_later", lambda repo, marker: None)
    write({f"user_{number}\x1b.py": "import cart" for number in range(200)} | {"cart.py": ""})
    dump()
    said = map_lookup.after_edit(require(), ["cart.py"])

    assert map_lookup.EDIT_BUDGET - 60 < len(said) <= map_lookup.EDIT_BUDGET
    assert said.endswith(" more")
    assert "\x1b" not in said


@pytest.fixture
def model(monkeypatch):
    server = MessagesApi()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    settings.path().parent.mkdir()
    settings.path().write_text(
        f'[llm]\nbase_url = "{server.url}"\nmax_calls = 1\nmax_output_tokens = 240'
    )
    yield server
    server.close()


def test_deep_says_what_it_sends_and_sends_just_that(plantrack, shop, model, write):
    summaries = [{"path": path, "summary": "Bills\ncustomers monthly."} for path in ("x", *SHOP)]
    model.answer = lambda request: {"summaries": summaries}
    shown = json.loads(plantrack("map", "build", "--deep", "--dry-run").stdout)["requests"]
    asked = plantrack("map", "build", "--deep", status=1).stderr
    assert "3 of the 3 files" in asked
    assert model.requests == []

    assert "Summarised 3 files." in plantrack("map", "build", "--deep", "--yes").stderr
    assert model.requests == shown
    assert "a1B2" not in str(shown)
    assert "body text" not in str(shown)
    assert (
        "mail/invoice.py: Bills customers monthly."
        in plantrack("map", "find", "billing", "customer").stdout
    )

    write({"shop/cart.py": "def other(): ...", "shop/page.py": SHOP["shop/page.py"] + "\n    pass"})
    assert json.loads(plantrack("map", "build", "--json").stdout)["summaries"] == 2


def test_deep_stops_at_the_caps_and_a_failure_leaves_the_map(plantrack, write, model):
    write({f"m{number}.py": "def f(): ..." for number in range(5)})
    model.status = 429
    said = plantrack("map", "build", "--deep", "--yes", status=1).stderr

    assert "3 of the 5 files" in said
    assert "429" in said
    assert len(model.requests) == 4  # one call, and its retries
    assert "m4.py:1" in plantrack("map", "find", "f").stdout


def test_an_answer_about_other_files_is_asked_for_anew(plantrack, write, model):
    write({"cart.py": "def add(): ..."})
    paths = iter(["invented.py", "cart.py"])
    model.answer = lambda request: {"summaries": [{"path": next(paths), "summary": "The cart."}]}

    assert "none of the files" in plantrack("map", "build", "--deep", "--yes", status=1).stderr
    assert "Summarised 1 file." in plantrack("map", "build", "--deep", "--yes").stderr
