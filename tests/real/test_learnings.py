from tests.real.mock import read, text_of, write

WHY = "ten retries hold one call for an hour"


def test_a_learning_stops_the_first_edit_of_its_file_once(repo, claude, mock, plantrack):
    plantrack("init")
    plantrack("learn", "Few retries", "--touches", "client.go", "--decided", WHY)
    file = repo / "client.go"

    claude.run("raise the retries", write(file, "unaware\n"))
    assert not file.exists()
    assert [WHY in text_of(turn) for turn in mock.turns] == [False, True]

    claude.run("go on", write(file, "aware\n"), read(file), resume=True)
    assert file.read_text() == "aware\n"
    assert mock.last.count(WHY) == 1


def test_a_learning_comes_with_the_first_read_and_the_edit_goes_through(
    repo, claude, mock, plantrack
):
    plantrack("init")
    plantrack("learn", "Few retries", "--touches", "README.md", "--decided", WHY)
    file = repo / "README.md"

    claude.run("update the readme", read(file), write(file, "aware\n"))

    assert [text_of(turn).count(WHY) for turn in mock.turns] == [0, 1, 1]
    assert file.read_text() == "aware\n"
