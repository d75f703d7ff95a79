import pytest


def pattern(human):
    [guard] = human.data("guards")["guards"]
    return guard["pattern"]


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("sudo rm", "every `rm`, only when it is started through `sudo`."),
        ("HUSKY=0 git commit", "every `git commit`, only where `HUSKY=0` is set, also through"),
        ("kubectl -n prod delete", "`kubectl delete` with `--namespace prod`, also through"),
        ("git push origin main", "`git push` with `main`, to any remote"),
        ("python -m pip install -m Use uv.", "every `pip install`, only when it is started"),
        ("python -m Use uv.", "every `python`, unless a runner such as `uv run` starts it."),
    ],
)
def test_adding_a_guard_says_how_it_was_understood(installed, human, typed, understood):
    assert f"It stops {understood}" in human(f"guard add {typed}")


@pytest.mark.parametrize("line", ["guard add python -m shop.wipe", "gate add pytest -m slow"])
def test_an_m_that_may_be_the_commands_own_is_refused(human, line):
    assert "could be a part of the command, or start your reason" in human.refused(line)


def test_a_gates_check_may_be_a_module(installed, human):
    said = human("gate add python -m pytest --before git push -m It is quick.")

    assert said.startswith("Gate gt1 added: `python -m pytest` must pass before an agent runs")
    assert said.endswith("It opens after a whole run of `python -m pytest` at the root.")


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("{repo}/gen", ["/gen"]),
        ("{repo}/web/gen/**", ["web/gen/**"]),
        ("*.{{lock,sum}}", ["*.lock", "*.sum"]),
    ],
)
def test_a_path_is_stored_from_the_root(human, repo, typed, stored):
    human("guard", "add", "--path", typed.format(repo=repo))

    assert pattern(human) == {"paths": stored}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("guard add --path /elsewhere/gen", "no path inside the repository"),
        ('gate add "cd /shop && make" --before done', "from the repository's root"),
        ('gate add "make || true" --before done', "no check whose result can be watched"),
        ("guard add deploy --token ghp_" + "a1B2" * 9, "looks like a secret"),
    ],
)
def test_what_cannot_be_enforced_is_refused(human, line, cause):
    assert cause in human.refused(line)


@pytest.mark.parametrize("line", ["guard add npm", "gate add pytest --before done"])
def test_without_hooks_nothing_is_promised(human, line):
    said = human(line).splitlines()[0]

    assert said.endswith(
        "added. Nothing enforces it yet: no hooks are installed here. Run `plantrack init`."
    )


def test_guard_test_says_what_would_happen_and_why(installed, human, agent):
    human.do("guard add git push --force -m Ask first.", "gate add pytest --before git commit")

    assert agent("guard test sudo git push -f").splitlines() == [
        "It would be stopped.",
        "  gd1: `git push -f` falls under the guard on `git push --force`. Ask first.",
        "It runs:",
        "  git push --force (through sudo)",
    ]
    assert "No guard or gate concerns it." in agent("guard test git status")
    found = agent.data("guard test pytest -k cart && git commit -m x")
    assert found["stopped"] is True
    assert [one["verdict"] for one in found["reasons"]] == ["stops", "does not count"]


def test_every_pair_of_braces_in_a_path_is_expanded(human):
    [added] = human.reply("guard", "add", "--path", "{src,lib}/*.{ts,tsx}").events

    assert added["pattern"]["paths"] == ["src/*.ts", "src/*.tsx", "lib/*.ts", "lib/*.tsx"]
