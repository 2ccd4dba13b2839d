"""A model, and the way to reach it."""

import datetime
import ipaddress
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator, model_validator

from cred_pipeline.runtime.settings import Lower, Settings

OPENAI = "https://api.openai.com/v1"
OPENROUTER = "https://openrouter.ai/api/v1"
ANTHROPIC = "https://api.anthropic.com"

_KEYS = {"openrouter.ai": "OPENROUTER_API_KEY"}


class ModelSpec(Settings):
    """One model at one effort through one route. docs/models.md describes each key.

    `name` defaults to `model`. `replies` and `program` are relative to the study file.
    """

    name: str = Field(min_length=1)
    route: Annotated[Literal["openai", "claude-code", "codex", "offline"], Lower] = "openai"
    model: str = Field(pattern=r"^[^\s-]")
    effort: Annotated[str, Lower, Field(pattern=r"^[a-z]+$")] | None = None
    base_url: str | None = None
    api_key_env: str | None = None

    lab: str | None = None
    open_weights: bool | None = None
    release_date: datetime.date | None = None

    max_tokens: PositiveInt = 32_000  # OpenAI advises at least 25,000 for a model that reasons
    context_tokens: PositiveInt | None = None
    temperature: NonNegativeFloat | None = None
    structured_output: bool = True
    timeout_seconds: PositiveFloat = 1800

    program: Path | None = None
    harness_version: str | None = None
    replies: Path | None = None

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_model(cls, section: Any) -> Any:
        if not isinstance(section, dict):
            return section
        given = {str(key).strip().lower(): value for key, value in section.items() if value is not None}
        return {**section, "name": given["model"]} if "model" in given and "name" not in given else section

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in {"http", "https"} or not parts.hostname or parts.port == 0:
            raise ValueError("give a whole address, such as http://localhost:11434/v1")
        return url.rstrip("/")

    @model_validator(mode="after")
    def _fits_its_route(self) -> Self:
        # These two are checked here, where the message does not repeat the value.
        if self.api_key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.api_key_env):
            raise ValueError("api_key_env is the name of an environment variable, such as MY_KEY, not the key itself")
        if self.base_url and (urlsplit(self.base_url).username or urlsplit(self.base_url).query):
            raise ValueError("base_url may hold no password or query. Put the key in the environment")
        if (self.route == "offline") != (self.replies is not None):
            raise ValueError("`route: offline` and `replies`, the folder for imported replies, go together")
        if self.route in {"claude-code", "codex"}:
            if self.temperature is not None:
                raise ValueError(f"the {self.route} route has no temperature")
        elif self.program is not None or self.harness_version is not None:
            raise ValueError("`program` and `harness_version` are for the claude-code and codex routes")
        return self

    @property
    def endpoint(self) -> str:
        """`base_url`, else the route's own service. A model written as `lab/model` is OpenRouter's."""
        if self.base_url:
            return self.base_url
        if self.route == "claude-code":
            return ANTHROPIC
        return OPENROUTER if self.route == "openai" and "/" in self.model else OPENAI

    @property
    def host(self) -> str:
        return urlsplit(self.endpoint).hostname or ""

    @property
    def is_local(self) -> bool:
        """Whether the server is on this machine's loopback."""
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def is_ollama(self) -> bool:
        """Whether Ollama runs this model on this machine, going by its usual port or a name such as qwen3:14b."""
        is_tagged = ":" in self.model and "/" not in self.model
        return self.is_local and (is_tagged or urlsplit(self.endpoint).port == 11434)

    @property
    def key_variable(self) -> str:
        """The environment variable that holds the key."""
        usual = "ANTHROPIC_API_KEY" if self.route == "claude-code" else _KEYS.get(self.host, "OPENAI_API_KEY")
        return self.api_key_env or usual

    @property
    def harness(self) -> str:
        return "single-shot" if self.route == "openai" else self.route
