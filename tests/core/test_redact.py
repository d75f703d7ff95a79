import pytest

from plantrack.core.redact import redact

RANDOM = "a1B2c3D4e5F6g7H8i9J0" * 2


@pytest.mark.parametrize(
    "prefix", ["sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "glpat-", "xoxb-", "AIza", "hf_"]
)
def test_an_issued_token_is_hidden_wherever_it_stands(prefix):
    assert redact(f"use {prefix}{RANDOM}, then\\n{prefix}{RANDOM}") == (
        "use [REDACTED], then\\n[REDACTED]"
    )


@pytest.mark.parametrize(
    "template",
    [
        "postgres://app:{}@db.example.com/shop",
        "redis://:{}@cache:6379",
        "curl -H 'Authorization: Bearer {}' x",
        'curl -H "Authorization: Basic {}"',
        "curl -H 'X-Api-Key: {}' x",
        "curl -u admin:{} x",
        "deploy --password {} --fast",
        "deploy --api-key={}",
        "deploy --client-secret '{}'",
        "mysql -u root -p{} shop",
        "sshpass -p {} ssh box",
        "docker login -u me -p {}",
        "export DB_PASSWORD={}",
        "PGPASSWORD={} psql",
        "DB_PASS='{}'",
        "USER=me PASS={} ./run",
        "Server=db;Uid=me;Pwd={};",
        "openssl enc -pass pass:{} -in a",
        "AWS_SECRET_ACCESS_KEY={}",
        'SECRET_KEY = "{}"',
        '{{"apiKey": "{}", "n": 1}}',
        '{{\\"password\\":\\"{}\\"}}',
        "password: {}\nuser: me",
        "<server><password>{}</password></server>",
        "the password is {}",
        "the password is `{}`",
        "le mot de passe est {}",
        "//npm.example.com/:_authToken={}",
    ],
)
@pytest.mark.parametrize("secret", ["hunter2x", "p@ss/w0rd!"])
def test_a_password_is_hidden_by_its_place(template, secret):
    hidden = template.format("[REDACTED]")

    assert redact(template.format(secret)) == hidden
    assert redact(hidden) == hidden


def test_a_password_that_is_a_plain_word_is_hidden_too():
    assert redact("deploy --password flagship") == "deploy --password [REDACTED]"


def test_a_private_key_is_hidden_even_when_its_end_is_missing():
    start = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nb3BlbnNzaC1rZXk\nAAAA"

    assert redact(f"a\n{start}\n-----END OPENSSH PRIVATE KEY-----\nb") == "a\n[REDACTED]\nb"
    assert redact(f"a\n{start}") == "a\n[REDACTED]"


@pytest.mark.parametrize(
    "text",
    [
        "max_tokens=4096",
        "PWD=/home/dev bypass=1",
        "SyntaxError: Unexpected token: }",
        "the token is expired",
        "def login(password: str) -> None:",
        "token = lexer.next()",
        "export TOKEN=$GITHUB_TOKEN",
        "docker login --password-stdin",
        "git checkout task-management-for-everyone",
        "http://localhost:3000/users/@me",
        "mkdir -p src && ssh -p 22 box",
        "--- PASS: TestLogin (0.00s)",
        "git@github.com:shop/shop.git",
        "the password reset page is broken",
        "the --password flag is ignored, and so is the --api-key option.",
        "--token and --secret are swapped",
        "the Authorization: Bearer header is missing",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text
