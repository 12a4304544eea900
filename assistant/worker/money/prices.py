"""What tokens cost: by the settings, or else by the table that ships with genai-prices."""

from contextlib import suppress

from genai_prices import calc_price
from pydantic_ai.usage import RequestUsage

from assistant.config.settings import Model, Price
from assistant.ledger.spend import Charge

_CACHE_WRITE_SURCHARGE = 0.25


def charge(model: Model, usage: RequestUsage) -> Charge:
    dollars = _as_set(model.price, usage) if model.price else _as_listed(model, usage)
    return Charge(usage.input_tokens, usage.output_tokens, dollars)


def worst_charge(model: Model, input_tokens: int, output_tokens: int) -> Charge:
    """Input costs most when all of it is written to the cache."""
    usage = RequestUsage(
        input_tokens=input_tokens, cache_write_tokens=input_tokens, output_tokens=output_tokens
    )
    return charge(model, usage)


def warm() -> None:
    worst_charge(Model(provider="anthropic", name="claude-sonnet-5-5"), 1, 1)


def _as_set(price: Price, usage: RequestUsage) -> float:
    """The settings name no discount for cached input, so none is assumed."""
    input_tokens = usage.input_tokens + usage.cache_write_tokens * _CACHE_WRITE_SURCHARGE
    return (input_tokens * price.input + usage.output_tokens * price.output) / 1e6


def _as_listed(model: Model, usage: RequestUsage) -> float | None:
    if model.base_url:
        with suppress(LookupError):
            return float(calc_price(usage, model.name, provider_api_url=model.base_url).total_price)
    # An unknown address that serves a provider's model is taken for a proxy.
    with suppress(LookupError):
        return float(calc_price(usage, model.name, provider_id=model.provider).total_price)
    return None
