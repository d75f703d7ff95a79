import pytest

from plantrack.core import dialects
from plantrack.core.shell import flow, kinds
from plantrack.core.shell.places import Places


def words(script, shell=flow.BASH):
    return [" ".join(run.words) for run in flow.read(script, shell).runs]


def proves(script, shell=flow.BASH):
    line = flow.read(script, shell)
    return any(line.proves(run) for run in line.runs if run.command.name == "pytest")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cd x && git add -A; ls | wc", ["cd x", "git add -A", "ls", "wc"]),
        ('echo "git add -A" # git push', ["echo git add -A"]),
        ("CI=1 sudo -u me timeout 5 make test 2>&1 >log", ["make test"]),
        ("bash -lc 'git add -A'", ["git add -A"]),
        ('echo "a $(git add -A) b" `id`', ["git add -A", "id", "echo a $… b $…"]),
        ("cat > f <<'EOF'\ngit add -A $(a)\nEOF\nls", ["cat", "ls"]),
        ("cat <<EOF\ngit add -A $(a)\n  EOF\nb\nEOF\nls", ["a", "cat", "ls"]),
        ('git tag "$(cat <<\'E\'\nDon\'t (ever) "add"\nE\n)" && ls', ["cat", "git tag $…", "ls"]),
        ("bash <<EOF\ngit add -A\nEOF", ["git add -A"]),
        ("echo 'git add -A' | sh", ["echo git add -A", "git add -A"]),
        ("for f in a b; do rm $f; done", ["rm $f"]),
        ("(cd x; git \\\n add a\\ b)", ["cd x", "git add a b"]),
        ("echo 'never closed", ["echo never closed"]),
        (
            "declare -a tools=(npm\n # it's old\n yarn); ls",
            ["declare -a tools=(npm\n \n yarn)", "ls"],
        ),
        ("case $x in (npm) a;; b|npm) b;& *) c\nesac; d", ["a", "b", "c", "d"]),
        ("x=$(case $y in npm) a;; esac); b", ["a", "b"]),
        ("f() { npm i; }; g() { yarn; }; g", ["yarn"]),
        ("(( npm > 1 )) && echo $((npm + 1))", ["echo $((npm + 1))"]),
        ("if (npm ci); then time (ls); fi", ["npm ci", "ls"]),
        ("diff <(a) >(b)", ["a", "b", "diff $… $…"]),
        ('G="git -C x"; $G push', ["git -C x push"]),
        ("command -v npm", ["command -v npm"]),
        ("grep -n 'f()' a.go", ["grep -n f() a.go"]),
    ],
)
def test_the_commands_of_a_bash_line(script, expected):
    assert words(script) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("Set-Content a @'\nnpm install\n'@; b", ["Set-Content a npm install", "b"]),
        ('cd "C:\\shop\\"; npm.cmd i', ["cd C:\\shop\\", "npm.cmd i"]),
        ("git `\n  push", ["git push"]),
        ('echo "a`"; npm i" # npm ci', ['echo a"; npm i']),
        ("& 'C:\\Program Files\\git.exe' push", ["C:\\Program Files\\git.exe push"]),
        ("'npm i'; <# npm ci #> $t = @{ npm = 1 }", []),
        ("$out = npm i; foreach ($f in dir) { rm $f }", ["npm i", "dir", "rm $F"]),
        ("dir | % { git add $_ }", ["dir", "git add $_", "% $…"]),
        ("try { a } catch [IO.IOException] { b } finally { c }", ["a", "b", "c"]),
        ("cmd /c 'npm i && b'", ["npm i", "b"]),
    ],
)
def test_the_commands_of_a_powershell_line(script, expected):
    assert words(script, flow.POWERSHELL) == expected


@pytest.mark.parametrize(
    "script",
    [
        "cd web && CI=1 uv run pytest 2>&1\n",
        "(cd web && pytest) && git log | head",
        "bash -c 'pytest'",
        "set -o pipefail; pytest | tail",
        "set -euo pipefail\npytest | tail\necho ok",
        "pytest > /tmp/log || { tail /tmp/log; exit 1; }; echo ok",
        "pytest > /tmp/log; rc=$?; tail /tmp/log; exit $rc",
        "if ! pytest; then exit 1; fi; echo ok",
        "pytest; if [ $? -ne 0 ]; then exit 1; fi",
        "out=$(pytest)",
    ],
)
def test_a_line_that_ends_well_only_if_the_check_did(script):
    assert proves(script)


@pytest.mark.parametrize(
    "script",
    [
        "pytest 2>&1 | tail -5",
        "bash -c pytest | tail",
        "set -o pipefail; bash -c 'pytest | tail'",
        "pytest; echo done",
        "pytest || true",
        "true || pytest",
        "pytest &",
        "! pytest",
        "if pytest; then echo ok; fi",
        'echo "$(pytest)"',
        "export out=$(pytest)",
        "set -e; set +e; pytest; echo done",
        "(set -e); pytest; echo done",
        "set -e; pytest && echo ok; echo done",
        "(set -e; pytest; echo ok) && echo done",
        "trap 'exit 0' EXIT; pytest",
        "pytest() { true; }; pytest",
        "ls | xargs pytest",
        "test -f a && exit 0; pytest",
        "pytest 'never closed",
    ],
)
def test_a_line_that_may_end_well_although_the_check_did_not(script):
    assert not proves(script)


def test_a_block_of_powershell_is_no_subshell():
    assert not proves("& { exit 0 }; pytest", flow.POWERSHELL)
    assert not flow.read("& { cd web }; pytest", flow.POWERSHELL).runs[-1].folder_is_certain
    assert flow.read("Push-Location web | Out-Null; x", flow.POWERSHELL).runs[-1].folder == "web"


def test_set_e_does_nothing_in_claude_codes_own_shell():
    shell = dialects.named("claude").shell("Bash", "/shop")

    assert not proves("set -e; pytest; echo ok", shell)
    assert proves("bash -ec 'pytest; echo ok'", shell)
    assert proves("set -e; pytest; echo ok", dialects.named("codex").shell("Bash", "/shop"))


@pytest.mark.parametrize(
    ("start", "script", "folder"),
    [
        ("/shop/web", "cd .. && x", "/shop"),
        ("/shop", "cd a; (cd b); cd c | cat; sh -c 'cd /d'; x", "/shop/a"),
        ("/shop", "pushd a; cd b; popd; x", "/shop"),
        ("/shop", "cd a; cd /b; cd -; x", "/shop/a"),
        ("/shop", 'W=../wt; git -C "$W" -C web push', "/wt/web"),
        ("/shop", "env -C a uv run --directory b x", "/shop/a/b"),
        ("/shop/web", 'cd "$(git rev-parse --show-toplevel)/api" && x', "/shop/api"),
        ("/home/ana/shop", "cd ~/wt && x", "/home/ana/wt"),
        ("/shop", "cd $SOMEWHERE && x", None),
        ("C:\\Users\\ana\\shop", "cd /c/Users/ana/shop/web && x", "C:/Users/ana/shop/web"),
        ("C:\\shop", "git -C /d/wt push", "D:/wt"),
        ("C:\\shop", "cd 'D:\\wt' && x", "D:/wt"),
    ],
)
def test_the_folder_of_a_lines_last_run(start, script, folder):
    assert Places(start, ["/shop"]).absolute(flow.read(script).runs[-1].folder) == folder


@pytest.mark.parametrize(
    ("script", "job"),
    [
        ("uv run python -m pytest", "test"),
        ("pnpm test:unit", "test"),
        ("make -C web lint", "lint"),
        ("ruff check .", "lint"),
        ("cargo fmt", "format"),
        ("bun verify", "all"),
        ("npm ci", ""),
        ("git check-ignore a", ""),
    ],
)
def test_the_job_of_a_command(script, job):
    assert kinds.job(flow.read(script).runs[0].command) == job
