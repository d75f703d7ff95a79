"""Where the person's `claude` sends a request, who pays for it, and which model they pinned.

This is read from its variables and settings files, and from `claude auth status`. The log-in
itself is never read. A repository's settings do not count, since `claude` is run outside it.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from plantrack.core.base import files
from plantrack.core.base.files import Json
from plantrack.hosts.claude import CLAUDE
from plantrack.llm.api import ANTHROPIC
from plantrack.llm.recipient import Recipient, address_of


@dataclass(frozen=True)
class Cloud:
    provider: str  # as `claude auth status` names it
    switch: str  # the variable that turns it on
    title: str
    account: str
    url: str  # the variable that puts a gateway in its place
    place: tuple[str, ...]  # the variables that say where in the cloud


_AWS = ("AWS_REGION", "AWS_DEFAULT_REGION", "AWS_PROFILE")
_CLOUDS = (
    Cloud(
        "bedrock",
        "CLAUDE_CODE_USE_BEDROCK",
        "Amazon Bedrock",
        "AWS",
        "ANTHROPIC_BEDROCK_BASE_URL",
        _AWS,
    ),
    Cloud(
        "foundry",
        "CLAUDE_CODE_USE_FOUNDRY",
        "Microsoft Foundry",
        "Azure",
        "ANTHROPIC_FOUNDRY_BASE_URL",
        ("ANTHROPIC_FOUNDRY_RESOURCE",),
    ),
    Cloud(
        "anthropicAws",
        "CLAUDE_CODE_USE_ANTHROPIC_AWS",
        "Claude Platform on AWS",
        "AWS",
        "ANTHROPIC_AWS_BASE_URL",
        (*_AWS, "ANTHROPIC_AWS_WORKSPACE_ID"),
    ),
    Cloud(
        "anthropicGoogleCloud",
        "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
        "Claude Platform on Google Cloud",
        "Google Cloud",
        "ANTHROPIC_GOOGLE_CLOUD_BASE_URL",
        ("ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID",),
    ),
    Cloud(
        "mantle",
        "CLAUDE_CODE_USE_MANTLE",
        "Amazon Bedrock",
        "AWS",
        "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
        _AWS,
    ),
    Cloud(
        "vertex",
        "CLAUDE_CODE_USE_VERTEX",
        "Google Vertex AI",
        "Google Cloud",
        "ANTHROPIC_VERTEX_BASE_URL",
        ("CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID"),
    ),
)
_FAMILIES = ("sonnet", "opus", "fable", "haiku")  # the best suited to our work first
_THROUGH = "through your own `claude`"


def _table(settings: Json, key: str) -> dict[str, str]:
    table = settings.get(key)
    return {name: str(value) for name, value in table.items()} if isinstance(table, dict) else {}


class Setup:
    """The person's set-up of `claude`. `status` is the output of `claude auth status`, which also
    reflects settings that are kept in no file."""

    def __init__(self, status: Json | None = None) -> None:
        self._status = status or {}
        self._variables = dict(os.environ)
        self._settings: Json = {}
        state = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
        self._variables |= _table(files.read_object(str(state)), "env")
        for path in CLAUDE.settings_outside_repositories():
            found = files.read_object(str(path))
            self._variables |= _table(found, "env")
            self._settings |= found
        self._provider = str(self._status.get("apiProvider") or self._switched_on())
        self._cloud = next((one for one in _CLOUDS if one.provider == self._provider), None)

    def _get(self, variable: str) -> str:
        return self._variables.get(variable, "").strip()

    def _switched_on(self) -> str:
        for cloud in _CLOUDS:
            if self._get(cloud.switch).lower() in ("1", "true", "yes", "on"):
                return cloud.provider
        return "firstParty"

    def _address(self, variable: str) -> str:
        url = self._get(variable)
        return address_of(url, variable) if url else ""

    def recipient(self) -> Recipient:
        if self._cloud:
            places = [self._address(self._cloud.url), *map(self._get, self._cloud.place)]
            address = ", ".join(dict.fromkeys(filter(None, places))) or "its default region"
            where = f"{self._cloud.title} ({address}), {_THROUGH}"
            return Recipient("claude", self._provider, address, where)
        address = self._address("ANTHROPIC_BASE_URL")
        if self._provider != "firstParty":
            address = address or "the address that it is set to use"
            where = f"the provider `{self._provider}` ({address}), {_THROUGH}"
            return Recipient("claude", self._provider, address, where)
        if address in ("", ANTHROPIC):
            return Recipient("claude", "anthropic", ANTHROPIC, f"Anthropic, {_THROUGH}")
        return Recipient("claude", "gateway", address, f"the gateway at {address}, {_THROUGH}")

    def credential(self) -> str:
        """The name of the credential that `claude` would use, or "" for its own log-in."""
        if self._cloud:
            return f"your {self._cloud.account} credentials"
        for variable in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"):
            if self._get(variable):
                return variable
        if self._settings.get("apiKeyHelper"):
            return "the key from its apiKeyHelper"
        return ""

    def payer(self) -> str:
        if self._cloud:
            return f"It is billed to your {self._cloud.account} account."
        if self.credential() == "ANTHROPIC_API_KEY":
            return "It is billed to the API key in ANTHROPIC_API_KEY, which `claude` prefers."
        if self.credential():
            return f"It is billed to the account behind {self.credential()}."
        if self._provider != "firstParty" or self._status.get("apiKeySource"):
            return "It is billed to the account that `claude` is logged in to."
        return "It counts against your Claude plan, under the vendor's terms."

    def pinned_model(self) -> str:
        """The model that the person set for a cloud or a gateway, which may serve no other."""
        if self.recipient().provider == "anthropic":
            return self._pin_of("sonnet")
        chosen = self._get("ANTHROPIC_MODEL") or str(self._settings.get("model") or "")
        alias = chosen.removesuffix("[1m]").removesuffix("plan")
        if chosen and alias not in (*_FAMILIES, "default", "best"):
            return chosen
        pins = [self._pin_of(family) for family in (alias, *_FAMILIES)]
        # `claude` itself turns a key of modelOverrides into the provider's name for that model.
        overridden = sorted(_table(self._settings, "modelOverrides"), reverse=True)
        pins += [name for family in _FAMILIES for name in overridden if family in name]
        return next(filter(None, pins), "")

    def _pin_of(self, family: str) -> str:
        return self._get(f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL")
