"""Pings through the Telegram Bot API."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from assistant.apart import apart
from assistant.channels.courier import Courier
from assistant.domain.errors import AssistantError, Unavailable
from assistant.domain.message import Message

_MAX_UNITS = 4096
_FIXES = {
    401: "Check TELEGRAM_TOKEN in secrets.env.",
    403: "Open the bot in Telegram and press Start.",
    404: "Check TELEGRAM_TOKEN in secrets.env.",
}


class TelegramCourier(Courier):
    name = "Telegram"
    channel = "telegram"

    def send(self, message: Message, now: datetime) -> None:
        telegram, token = self.settings.telegram, self.context.secrets.get("TELEGRAM_TOKEN")
        assert telegram
        if not token:
            raise Unavailable("There is no token.", fix="Put TELEGRAM_TOKEN in secrets.env.")
        for part in split(message.text):
            # No parse_mode, so text stays text; no preview, so Telegram fetches no link.
            body = {
                "chat_id": telegram.owner_id,
                "text": part,
                "link_preview_options": {"is_disabled": True},
            }
            apart(call, telegram.api_url, token, "sendMessage", body)


def split(text: str) -> Iterator[str]:
    """Parts within Telegram's limit, which may count UTF-16 units, cut between lines if it can."""
    while text:
        part = text[:_MAX_UNITS].encode("utf-16-le")[: 2 * _MAX_UNITS].decode("utf-16-le", "ignore")
        if len(part) < len(text):
            part = part[: part.rfind("\n") + 1] or part
        yield part
        text = text[len(part) :]


def call(api_url: str, token: str, method: str, body: dict[str, Any]) -> Any:
    """Loads httpx. Its errors quote the address, and so the token: none is passed on."""
    import httpx

    try:
        response = httpx.post(f"{api_url}/bot{token}/{method}", json=body, timeout=30)
        answer = response.json()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        cause = f"{api_url} gave no answer ({type(error).__name__})."
        raise Unavailable(cause, fix="Check the network.") from None
    if answer.get("ok"):
        return answer.get("result")
    cause = f"It answered {response.status_code}: {answer.get('description')}."
    if response.status_code == 400 and "chat not found" not in cause:
        raise AssistantError(cause)
    fix = _FIXES.get(403 if response.status_code == 400 else response.status_code, "")
    refusal = Unavailable(cause, fix=fix)
    refusal.retry_after = answer.get("parameters", {}).get("retry_after", 0)
    raise refusal
