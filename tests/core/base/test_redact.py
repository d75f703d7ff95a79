import random
import string

import pytest

from plantrack.core.base.redact import redact, redact_json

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
        "DB_PASSWORD_STAGING={}",
        "API_KEY_OPENAI={}",
        'STRIPE_KEY = "{}"',
        "Secret access key: {}",
        "Password: `{}`",
        "**Password:** {}",
        "curl -su a:{} x",
        'api_key: str = "{}"',
        'var dbPassword string = "{}"',
        'settings["smtp_password"] = f"{}"',
        'os.environ.setdefault("DB_PASSWORD", "{}")',
        "- name: DB_PASSWORD\n  value: {}\n",
        '{{"name": "API_TOKEN", "value": "{}"}}',
        "/login?user=me&password={}&next=home",
        "DB_\x1b[31mPASSWORD\x1b[m\x1b[K={}",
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
        "use credentials: 'include' in fetch",
        "the token refreshAccessToken() is broken",
        "docker run --name mongo -p 27017:27017 mongo",
        "docker run --name mysql -p3306:3306 mysql",
        "a file that starts with -----BEGIN RSA " + "PRIVATE KEY----- is refused\nsee the logs",
        "from -----BEGIN " + "PRIVATE KEY----- to -----END PRIVATE KEY----- is one block",
        "connect(user=user, password=password)",
        "password: Optional[str] = None",
        "const apiKey = process.env.API_KEY",
        '"password_hint": "At least eight letters"',
        "PASSWORD_MIN_LENGTH=12 TOKEN_FILE=/run/secrets/token",
        "const STORAGE_KEY = 'cart-v2'",
        "<Row key={row.id} /> by author=dev2024",
        "revert 4b6080a9c1d2e3f4a5b6c7d8e9f0a1b2c3d4e5f6 in 7f3a1c2e-9b4d-4e6f-8a1b-2c3d4e5f6a7b",
        "TestSyncWhenRemoteIsUpToDateAndHasNoTagsV2 fails",
        "getUserByIdV2Handler, XMLHttpRequestUpload, utf8ToBase64String and x86_64-linux-gnu",
        "react-dom@18.3.1-next-f1338f8080-20240426 and v0.0.0-20240112132812-db7319d0e0e3",
        "the token bug came with 4b6080a9c1d2e3f4a5b6c7d8e9f0a1b2c3d4e5f6",
        "md5 9e107d9d372bb6826bd81d3542a419d6, at 0x7fb3a1c2d4e5, from 2026-12-29T10:00:00Z",
        "see /var/folders/gz/h7sjhvz13cb0gcrzcncqtz100000gn/T/shot.png and toolu_01X9hKq2LmZ7vB4n",
        "integrity sha512-xK9mQ2vL8pR4tY7wZ3nB6cF0hJ5sD1gA9eU2iO==",
        "Geschwindigkeitsbegrenzung, desenvolvimento, bezwzglednosciami, kubeconfigfile",
        "BYPASS=always COMPASS=north OLDPWD=/srv PYTHON_PATH=src2lib",
        "the password for staging is wrong\nthe token is:\nexpired",
        "ssh://git@github.com:shop/shop@v1",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("smtp://me@mail.example:{}@host", "flagship"),
        ("root:{}@tcp(db)/shop", "flagship"),
        ("app:{}@db.example.com:5432", "hunter2x"),
        ("APP_KEY={}", f"base64:{RANDOM}="),
        ("cache.key = '{}'", "9f8e7d6c5b4a39281706f5e4"),
        ("use {} here", "sk_qzvxkwmbtrhjdfpglncsyaueiozkx"),
        ("\x1b[32m{}\x1b[0m", f"ghp_{RANDOM}"),
        ("\\u001b[32m{}", "AKIA" + "A1B2C3D4E5F6G7H8"),
        ("TOKEN={} make", RANDOM * 20),
    ],
)
def test_a_name_and_a_value_are_judged_together(template, secret):
    assert redact(template.format(secret)) == template.format("[REDACTED]")


def tokens(count, shortest, longest, letters=string.ascii_letters):
    draw = random.Random(1)
    sizes = (draw.randint(shortest, longest) for _ in range(count))
    return ["".join(draw.choices(letters + string.digits, k=size)) for size in sizes]


@pytest.mark.parametrize(
    "letters", [string.ascii_letters, string.ascii_lowercase, string.ascii_uppercase]
)
@pytest.mark.parametrize("sizes", [(16, 16), (16, 31), (32, 64)])
def test_nearly_every_random_token_is_hidden_with_nothing_to_name_it(letters, sizes):
    keys = tokens(1000, *sizes, letters)

    assert sum(redact(f"try {key}.") == "try [REDACTED]." for key in keys) >= 950


@pytest.mark.parametrize(
    "template",
    [
        "the password for staging is {}",
        "password:\n{}",
        "CREATE USER app IDENTIFIED BY '{}';",
        "gh secret set TOKEN --body {}",
        "sqlcmd -U sa -P {} -Q x",
        "requests.get(url, auth=('admin', '{}'))",
        "GITHUB_PAT={}",
        "DBPASS={}",
        "define('DB_PASSWORD','{}');",
    ],
)
def test_a_short_secret_is_hidden_however_it_is_named(template):
    for secret in ["hunter2x", *tokens(200, 12, 24)]:
        assert redact(template.format(secret)) == template.format("[REDACTED]")


def test_a_test_key_of_an_issuer_is_hidden():
    assert {redact(f"rk_test_{secret}") for secret in tokens(50, 12, 24)} == {"[REDACTED]"}


@pytest.mark.parametrize(
    "template",
    [
        '{{"name": "auth_token", "path": "/", "secure": true, "value": "{}"}}',
        '{{\n  "value": "{}",\n  "domain": ".example.com",\n  "name": "ct0"\n}}',
        ".example.com\tTRUE\t/\tTRUE\t1790000000\tauth_token\t{}",
        "session={}",
    ],
)
def test_a_pasted_cookie_is_hidden_though_it_looks_like_a_commits_hash(template):
    cookie = "4b6080a9c1d2e3f4a5b6c7d8e9f0a1b2c3d4e5f6"

    assert redact(template.format(cookie)) == template.format("[REDACTED]")


@pytest.mark.parametrize("secret", ["xK9mQ2vL8pR4tY7w", "9e107d9d372bb6826bd81d3542a419d6"])
def test_a_key_in_an_address_is_hidden(secret):
    assert redact(f"https://rpc.example.com/mainnet/{secret}/logs") == (
        "https://rpc.example.com/mainnet/[REDACTED]/logs"
    )


def test_in_json_a_key_or_a_flag_names_its_value():
    def call(secret):
        env = [{"name": "DB_PASSWORD", "value": secret}, {"name": "USER", "value": "dev"}]
        return {"password": secret, "env": env, "args": ["--token", secret, "up"], "tokens": 4}

    assert redact_json(call("hunter2x")) == call("[REDACTED]")
