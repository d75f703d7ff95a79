import pytest

from tests.support.messages_api import MessagesApi


@pytest.fixture
def model(home, monkeypatch):
    api = MessagesApi()

    def configure(timeout=20, deep=(), **limits):
        lines = [
            f'base_url = "{api.url}"',
            f"timeout = {timeout}",
            *(f"{k} = {v}" for k, v in limits.items()),
            "[deep]",
            f"timeout = {timeout}",
            *(f"{k} = {v}" for k, v in dict(deep).items()),
        ]
        (home / "plantrack").mkdir(exist_ok=True)
        (home / "plantrack/settings.toml").write_text("\n".join(["[llm]", *lines]))

    api.configure = configure
    configure()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield api
    api.close()
