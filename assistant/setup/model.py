"""The first model. Fallbacks that the settings list after it stay as they are."""

import re
from typing import Any

import tomlkit

from assistant.checks.models import try_model
from assistant.config.fields import Url
from assistant.config.providers import KEY_NAMES, api_url, key_name, server_of
from assistant.config.settings import Model
from assistant.context import DEFAULT_MODEL
from assistant.setup.draft import Draft, update
from assistant.setup.prompts import ask, choose
from assistant.setup.terminal import tell, waiting

PURPOSE = "A model answers questions and does research. To-dos and reminders work without one."

_KINDS = {
    "anthropic": "Anthropic (Claude)",
    "openai": "OpenAI",
    "other": "Another server with OpenAI's API, such as Ollama, llama.cpp or OpenRouter",
}


def present(draft: Draft) -> str:
    if models := draft.settings.models:
        return models[0].name
    return DEFAULT_MODEL if draft.secrets.get(KEY_NAMES["anthropic"]) else ""


def set_up(draft: Draft) -> None:
    old = next(iter(draft.settings.models), None)
    was = _kind_of(old) if old else ""
    kind = choose("Whose model", _KINDS, was if was in _KINDS else "anthropic")
    entry = _ask_entry(kind, old if was == kind else None)
    server = server_of(api_url(Model(**entry)))
    entry["key"] = old.key if old and server_of(api_url(old)) == server else None
    if old and old.name != entry["name"]:
        entry["price"] = None  # it was the old model's
    _put_first(draft, entry)
    _ask_key(draft, server)
    with waiting("Asking it for one word"):
        try_model(draft.settings.models[0], draft.secrets)
    tell("It answers. `assistant eval` can tell you how well it does the work.")
    if kind == "other" and not draft.settings.models[0].price:
        tell("If it costs money, give its `price` in config.toml, so that the budget counts it.")


def _kind_of(model: Model) -> str:
    return "other" if model.provider == "openai" and model.base_url else model.provider


def _ask_entry(kind: str, old: Model | None) -> dict[str, Any]:
    url = old.base_url if old else None
    if kind == "other":
        url = ask("Its address, such as http://127.0.0.1:11434/v1", url, Url)
    usual = DEFAULT_MODEL if kind == "anthropic" else None
    name = ask("The model's name", old.name if old else usual)
    return {"provider": "openai" if kind == "other" else kind, "name": name, "base_url": url}


def _ask_key(draft: Draft, server: str) -> None:
    """A new key is named after its server, so that it replaces no other server's."""
    if name := key_name(draft.settings.models[0]):
        draft.ask_secret(name, "API key")
        return
    name = "KEY_FOR_" + re.sub(r"[^A-Z0-9]+", "_", server.rpartition("/")[2].upper())
    _put_first(draft, {"key": name})
    if not draft.ask_secret(name, "API key", optional=True):
        _put_first(draft, {"key": None})


def _put_first(draft: Draft, entry: dict[str, Any]) -> None:
    if not draft.document.get("models"):
        draft.document.pop("models", None)
        draft.document.add(tomlkit.nl())
        draft.document["models"] = tomlkit.aot()
        draft.document["models"].append(tomlkit.table())
    update(draft.document["models"][0], entry)
