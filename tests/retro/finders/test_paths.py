def test_a_folder_that_does_not_exist_gets_the_one_that_was_then_used(session, proposed):
    for day in (1, 2):
        one = session(day).bash("ls cli/commands", "ls: cli/commands: No such file or directory", 2)
        one.read("cli/root.go").save()

    assert proposed() == [("pitfall", "There is no `cli/commands`: look in `cli/` instead.")]


def test_a_file_that_was_about_to_be_written_is_no_wrong_path(session, retro):
    for day in (1, 2, 3):
        one = session(day).bash("cat docs/plan.md", "cat: docs/plan.md: No such file", 1)
        one.edit("docs/plan.md").save()

    report = retro()

    assert report["proposals"] + report["patterns"] == []


def test_paths_that_lack_the_same_folder_are_one_finding(session, proposed, repo):
    for day, name in enumerate(["src/a.swift", "src/b.swift", "tests/long.swift"], 1):
        one = session(day).tool(
            "Read", {"file_path": str(repo / name)}, "File does not exist.", True
        )
        one.read(f"ios/{name}").save()

    text = "Do not leave `ios/` out of the start of paths: `ios/src/b.swift`, not `src/b.swift`."
    assert proposed() == [("pitfall", text)]


def test_a_script_that_lives_in_the_home_folder_is_named_in_a_personal_fix(session, retro):
    for day in (1, 2, 3):
        one = session(day).bash(
            "tools/send.sh", "bash: tools/send.sh: No such file or directory", 1
        )
        one.bash("/home/ann/.kit/tools/send.sh --now").save()

    [found] = retro()["proposals"]

    assert found["text"] == "There is no `tools/send.sh`: use `~/.kit/tools/send.sh` instead."
    assert found["scope"] == "personal"
