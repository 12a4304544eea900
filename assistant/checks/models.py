"""One tiny call to each model. Unlike a listing, it also proves that the account has credit.

The budget does not count it.
"""

import shutil
from collections.abc import Iterator
from typing import Any

import httpx

from assistant.checks.finding import Finding, failure, fine, warning
from assistant.config.providers import KEY_NAMES, api_key, api_url
from assistant.config.secrets import Secrets
from assistant.config.settings import Model
from assistant.context import Context
from assistant.domain.errors import AssistantError
from assistant.domain.wording import shorten

_MAX_TOKENS = 16
_LONGEST_WAIT_SECONDS = 90


def each_model(context: Context) -> Iterator[Finding]:
    if not context.settings.models:
        yield warning("None is set up, so questions will wait.", fix="Run `assistant setup model`.")
    for model in context.settings.models:
        yield _program(model) if model.provider == "claude-code" else _server(model, context)


def _server(model: Model, context: Context) -> Finding:
    try:
        try_model(model, context.secrets)
    except AssistantError as error:
        return failure(error)
    return fine(f"{model.name} answers.")


def _program(model: Model) -> Finding:
    program = model.command[0]
    if not shutil.which(program):
        return failure(f"{program} is not found. Install it, or give its full path in `command`.")
    return warning(f"{program} is there, but was not called.", fix="Run it to see to its login.")


def try_model(model: Model, secrets: Secrets) -> None:
    base_url = api_url(model)
    try:
        response = _call(model, base_url, api_key(model, secrets.get))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise AssistantError(
            f"{base_url} gave no answer for {model.name} ({type(error).__name__}).",
            fix="Check the network, the address and that the server runs.",
        ) from None
    if not response.is_success:
        # Blanked before it is shortened, or half a key would be left.
        said = shorten(secrets.redact(_server_words(response)), 200).rstrip(".")
        cause = f"The call to {model.name} was refused (HTTP {response.status_code}: {said})."
        raise AssistantError(cause, fix=_fix(model, response.status_code, said))
    if not {"choices", "content"} & _json(response).keys():
        raise AssistantError(
            f"What {base_url} sent is no model's reply.", fix="Check the address (base_url)."
        )


def _call(model: Model, base_url: str, key: str) -> httpx.Response:
    if model.provider == "anthropic":
        path, headers = "/v1/messages", {"x-api-key": key, "anthropic-version": "2023-06-01"}
    else:
        path, headers = "/chat/completions", {"authorization": f"Bearer {key}"}
    is_openai = httpx.URL(base_url).host == "api.openai.com"
    body = {
        "model": model.name,
        "messages": [{"role": "user", "content": "Say OK."}],
        "max_completion_tokens" if is_openai else "max_tokens": _MAX_TOKENS,
    }
    timeout = httpx.Timeout(min(model.timeout_seconds, _LONGEST_WAIT_SECONDS), connect=10)
    return httpx.post(base_url + path, json=body, headers=headers, timeout=timeout)


def _fix(model: Model, status: int, said: str) -> str:
    if status == 402 or any(word in said.lower() for word in ("credit", "quota")):
        return "Top up the account."
    if status in (401, 403):
        return f"Check the key, {KEY_NAMES[model.provider]}."
    if status == 429 or status >= 500:
        return "The server is busy or down. Try again later."
    return "Check the model's name and the address (base_url), which often ends in /v1."


def _server_words(response: httpx.Response) -> str:
    words: Any = _json(response)
    while isinstance(words, dict):
        words = words.get("error") or words.get("message")
    return str(words or response.reason_phrase)


def _json(response: httpx.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
