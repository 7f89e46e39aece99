"""Settings: passed to `Library`, or read from `EVOSKILL_*` environment variables."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ImportString, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from evoskill.errors import InputError
from evoskill.language import lexicon
from evoskill.language.locales import checked_locale
from evoskill.model.base import Data, explain
from evoskill.model.language_file import checked_words, read_language
from evoskill.model.requests.patterns import RequestPattern
from evoskill.model.urls import origin_of

Variation = Literal["dark", "zoom", "viewport", "slow"]


def _checked_pattern(text: str) -> str:
    RequestPattern.parse(text)
    return text


def _checked_address(address: SecretStr) -> SecretStr:
    if not address.get_secret_value().startswith(("ws://", "wss://", "http://", "https://")):
        raise ValueError("must begin with ws://, wss://, http:// or https://")
    return address


_RequestPattern = Annotated[str, AfterValidator(_checked_pattern)]


class Price(Data):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_read: float | None = Field(None, ge=0)
    """A tenth of `input` unless given."""
    cache_write: float | None = Field(None, ge=0)
    """A quarter more than `input` unless given."""


class Settings(BaseSettings):
    """Times are in seconds unless the name says otherwise."""

    model_config = SettingsConfigDict(env_prefix="EVOSKILL_", frozen=True, extra="forbid")

    library: str = Field(".evoskill", description="The library's folder, or a database URL.")
    files: str | Path | None = Field(
        None,
        description="Where screenshots and recordings go beside a database URL: "
        "a folder, or an fsspec URL.",
    )
    chroma_url: str | None = Field(
        None, pattern="^https?://", description="A Chroma server that holds the vector index."
    )
    frozen: bool = Field(False, description="Use the library's skills, and change none of them.")
    reviewer: str = Field(
        "",
        max_length=100,
        description="Your name in the history of changes; by default, your log-in name.",
    )
    dormant_days: float = Field(
        90, gt=0, description="Time unused after which a skill goes dormant."
    )
    shortcuts: bool = Field(
        True, description="Open a proved address in place of a skill's first, navigating steps."
    )
    starter_pack: bool = Field(True, description="Use the cross-application skills that ship.")
    encoder: str = Field(
        "Xenova/all-MiniLM-L6-v2",
        description='The text model: a Hugging Face name or a folder with ONNX weights, "lexical", '
        'or "sentence-transformers:NAME".',
    )
    image_encoder: str | None = Field(
        None, description='An open_clip model for the look of screens, as "NAME:WEIGHTS".'
    )

    locale: Annotated[str, AfterValidator(checked_locale)] | None = Field(
        None, description='How tasks and rows write numbers and dates, such as "de-DE".'
    )
    languages: list[Path] = Field([], description="Language files, for more languages or words.")
    words: Annotated[dict[str, list[str]], AfterValidator(checked_words)] = Field(
        {}, description='More words by meaning, as {"irreversible": ["write off"]}.'
    )

    browser: str | None = Field(None, description="The Chrome or Chromium to start.")
    browser_url: Annotated[SecretStr, AfterValidator(_checked_address)] | None = Field(
        None, description="The address of a remote browser, for live runs that are given no page."
    )
    browser_protocol: Literal["cdp", "playwright"] = Field(
        "cdp", description="Whether that address is a CDP endpoint or a Playwright server."
    )
    browser_headers: dict[str, SecretStr] = Field(
        {}, description='Headers for connecting to it, as {"Authorization": "Bearer KEY"}.'
    )
    max_browsers: int = Field(
        4, ge=1, description="Browsers that one library uses at once, for runs on several threads."
    )
    headed: bool = Field(False, description="Show the browsers that evoskill starts.")
    storage_state: Path | None = Field(
        None, description="A saved Playwright log-in, for live runs that start their own browser."
    )
    keep_login: bool = Field(
        True, description="Start such a run with the log-in that a hook or a skill has made before."
    )

    dom: bool = Field(True, description="Read pages from their DOM; if false, from pixels alone.")
    desktop_apps: dict[Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9._-]*$")], str] = Field(
        {},
        description='What tasks at desktop://NAME start, as {"NAME": "COMMAND"}. '
        "With `headed` they run on your display, else on a virtual one.",
    )

    patience: float = Field(6, gt=0, description="How long a skill waits on an idle screen.")
    timeout: float = Field(30, gt=0, description="How long anything waits on a busy one.")
    max_pages: int = Field(
        50, ge=1, description="How far a skill pages or scrolls, for a row or a list."
    )

    max_steps: int = Field(200, ge=1, description="Actions in one run.")
    max_seconds: float = Field(1800, gt=0, description="Length of one run.")
    max_cost: float = Field(5, gt=0, description="US dollars that one run may spend on a model.")
    max_idle_steps: int = Field(10, ge=2, description="Actions in a row with no change of screen.")
    allowed_domains: list[str] = Field(
        [], description="Hosts that live runs may reach, with their subdomains; empty for any."
    )
    aliases: list[list[str]] = Field(
        [], description="Groups of origins that are one system, and share skills and approvals."
    )
    irreversible_writes: list[str] = Field(
        [], description='Requests that always need approval, such as "POST /api/payments/*".'
    )
    reads: list[_RequestPattern] = Field(
        [], description='Requests that change nothing, such as "POST /rpc order.list".'
    )
    writes: list[_RequestPattern] = Field(
        [], description='Requests that change something, such as "GET /orders/*/archive".'
    )
    requests_per_minute: int = Field(600, ge=1, description="Page and API requests to one site.")
    login_check_steps: int = Field(25, ge=1, description="Actions between calls of `logged_in`.")
    login_check_minutes: float = Field(5, gt=0, description="Time between calls of `logged_in`.")

    screenshots: bool = Field(True, description="Keep screenshots of an agent's steps.")
    recordings: bool = Field(True, description="Keep the pages and replies that live runs saw.")
    recording_days: float = Field(14, gt=0, description="Age at which a recording is deleted.")
    recording_megabytes: float = Field(500, gt=0, description="Size of all recordings together.")
    run_days: float | None = Field(
        None,
        gt=0,
        description="Age at which a run is deleted, unless needed; unset for never.",
    )
    screenshot_days: float | None = Field(
        None, gt=0, description="Age at which a run's screenshots are deleted; unset for never."
    )
    trace_values: bool = Field(
        False, description="Put tasks, values and reasons in traces. Secrets stay out."
    )

    search_runs: int = Field(30, ge=1, description="Sandbox runs spent on repairing one task.")
    search_seconds: float = Field(600, gt=0, description="Time spent on repairing one task.")
    gate_tasks: int = Field(3, ge=1, description="Tasks of one kind that the gate replays.")
    gate_repeats: int = Field(
        3, ge=1, description="Replays of each task, for an agent that spends model tokens."
    )

    replay_seconds: float = Field(60, gt=0, description="Length of one replay against a recording.")
    gate_variations: list[Variation] = Field(
        ["dark", "zoom", "viewport", "slow"],
        description="The changed environments in which the gate also tries a composite skill.",
    )

    proposer: Literal["claude", "openai"] | None = Field(
        None, description="The provider whose model proposes repairs where the search finds none."
    )
    proposer_rounds: int = Field(3, ge=1, description="Drafts that the model makes for one task.")
    judge: Literal["claude", "openai"] | None = Field(
        None, description="The provider whose model proposes verdicts for unjudged runs."
    )
    matcher: Literal["claude", "openai"] | ImportString[Callable[..., Any]] | None = Field(
        None,
        union_mode="left_to_right",
        description="What picks a skill for a task in free words: the model of a provider, or your "
        'function, which may be named as "MODULE:NAME".',
    )
    claude_model: str = Field(
        "claude-sonnet-5-6",
        min_length=1,
        description="The model of the Claude agent, judge and matcher.",
    )
    claude_base_url: str | None = Field(
        None, pattern="^https?://", description="Where Claude is served, if not by Anthropic."
    )
    claude_client: Any = Field(
        None,
        description='"bedrock", "vertex", an SDK client, or a function that makes one. The last '
        'two may be named as "MODULE:NAME".',
    )
    openai_model: str = Field(
        "gpt-6.2-sol", min_length=1, description="The model of the OpenAI agent, judge and matcher."
    )
    openai_base_url: str | None = Field(
        None, pattern="^https?://", description="An OpenAI-compatible server, which needs no key."
    )
    openai_client: Any = Field(
        None, description='An SDK client or a function that makes one, or its "MODULE:NAME".'
    )
    model_timeout: float = Field(300, gt=0, description="How long one call to a model may take.")
    model_retries: int = Field(4, ge=0, description="Retries after a rate limit or server error.")
    prices: dict[str, Price] = Field(
        {},
        description='US dollars for a million tokens, as {"MODEL": {"input": 2, "output": 10}}.',
    )

    def own_words(self) -> AbstractContextManager[None]:
        """While it is entered, the whole process knows `languages` and `words`."""
        files = [read_language(path) for path in self.languages]
        loose = [(lexicon.ANY_LANGUAGE, self.words)] if self.words else []
        return lexicon.extended([*files, *loose])

    def same_system(self, a: str, b: str) -> bool:
        return b in self.origins_like(a)

    def origins_like(self, origin: str) -> set[str]:
        groups = [set(map(origin_of, group)) for group in self.aliases]
        return {origin}.union(*(group for group in groups if origin in group))


def load_settings(**given: Any) -> Settings:
    try:
        return Settings(**given)
    except ValidationError as error:
        raise InputError(f"bad setting (or EVOSKILL_* variable) {explain(error)}") from None
    except SettingsError as error:
        raise InputError(
            f'{error}: write lists as JSON, such as ["example.com"], and tables as {{"a": "b"}}'
        ) from None
