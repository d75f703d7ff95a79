import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plantrack.core.base.shell_words import calls, commands


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cd x && git add -A; ls | wc", [["cd", "x"], ["git", "add", "-A"], ["ls"], ["wc"]]),
        ('echo "git add -A" # git push', [["echo", "git add -A"]]),
        ("CI=1 sudo -u me timeout 5 make test 2>&1 >log", [["make", "test"]]),
        ("bash -lc 'git add -A'", [["git", "add", "-A"]]),
        ('echo "a $(git add -A) b"', [["git", "add", "-A"], ["echo", "a $(…) b"]]),
        ("echo `pwd`", [["pwd"], ["echo", "$(…)"]]),
        ("cat > f <<'EOF'\ngit add -A\nEOF\nls", [["cat"], ["ls"]]),
        (
            'git commit -m "$(cat <<\'EOF\'\nDon\'t (ever) "add"\nEOF\n)" && git push',
            [["cat"], ["git", "commit", "-m", "$(…)"], ["git", "push"]],
        ),
        ("for f in a b; do rm $f; done", [["rm", "$f"]]),
        ("(cd x; git \\\n add a\\ b)", [["cd", "x"], ["git", "add", "a b"]]),
        ("echo 'never closed", [["echo", "never closed"]]),
    ],
)
def test_the_commands_of_a_script(script, expected):
    assert commands(script) == expected


@settings(derandomize=True, max_examples=300, database=None)
@given(st.text(alphabet="ab -$()`'\"\\\n<>&|;#=", max_size=40))
def test_any_text_gives_commands_with_words(script):
    assert all(commands(script))


def test_deep_nesting_does_not_overflow_the_stack():
    assert commands("$(" * 5000 + "; ls")[-1] != []


@pytest.mark.parametrize(
    ("script", "programs"),
    [
        ("declare -a tools=(npm\n # it's old\n yarn); ls", ["declare", "ls"]),
        ("case $x in (npm) a;; b|npm) b;& *) c\nesac; d", ["a", "b", "c", "d"]),
        ("x=$(case $y in npm) a;; esac); b", ["a", "b"]),
        ("npm() { pnpm i; }; npm () { yarn; }", ["pnpm", "yarn"]),
        ("[[ $a =~ (npm|yarn) && npm > b ]] && ls", ["[[", "ls"]),
        ('echo $((npm + 1)) "$((npm))"; ls', ["echo", "ls"]),
        ("if (npm ci); then time (ls); fi", ["npm", "time", "ls"]),
    ],
)
def test_a_word_is_a_command_only_where_a_shell_would_run_it(script, programs):
    assert [words[0] for words in commands(script)] == programs


def test_each_call_knows_its_folder_and_what_it_writes():
    found = calls("cd a; (cd b && x > out 2>&1); sh -c 'cd /c; y'; z < in")

    assert [(one.words, one.folder, one.written) for one in found if len(one.words) == 1] == [
        (["x"], "a/b", ["out"]),
        (["y"], "/c", []),
        (["z"], "a", []),
    ]
