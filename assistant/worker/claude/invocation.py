"""What Claude Code is started with: flags, environment and the one message."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic_ai.messages import ModelMessage, ModelResponse

from assistant.config.environment import child_environment
from assistant.config.providers import api_key, provider_at
from assistant.config.settings import Model
from assistant.worker import history
from assistant.worker.claude.toolserver import NAME
from assistant.worker.context.attachments import Picture
from assistant.worker.context.fence import fenced
from assistant.worker.models.question import Question, text_of

# Not --bare, which would skip the owner's login too.
_FLAGS = (
    *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
    *("--restricted", "--strict-mcp-config", "--disable-slash-commands", "--no-chrome"),
    *("--settings", '{"disableAllHooks":true}', "--no-session-persistence"),
    *("--tools", "", "--allowedTools", f"mcp__{NAME}", "--permission-mode", "dontAsk"),
)
_SWITCHES = {
    # Otherwise "@/some/path" in a forwarded mail puts that file into the prompt.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
    "ENABLE_TOOL_SEARCH": "false",
    "MAX_MCP_OUTPUT_TOKENS": "200000",
    # The fallback order and the daemon's backoff do the retrying.
    "CLAUDE_CODE_MAX_RETRIES": "1",
}
_GO_ON = "These steps are done. Go on from there."


def arguments(model: Model, dollars: float, system: Path, servers: dict[str, Any]) -> list[str]:
    """The prompt is not among them, because every user of the machine can read arguments."""
    return [
        *(*model.command, *_FLAGS, "--model", model.name),
        *("--system-prompt-file", str(system), "--mcp-config", json.dumps(servers)),
        *("--max-turns", str(history.MAX_STEPS), "--max-budget-usd", f"{dollars:.4f}"),
    ]


def uses_login(model: Model) -> bool:
    return not model.key and provider_at(model) == "anthropic"


def environment(model: Model, keys: Mapping[str, str], folder: Path) -> dict[str, str]:
    own = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(model.max_tokens)}
    if model.base_url:
        own["ANTHROPIC_BASE_URL"] = model.base_url
    if not uses_login(model):
        # It would send the owner's login to any server, so it must find none. It insists on a key.
        own["CLAUDE_CONFIG_DIR"] = str(folder / "no-login")
        own["ANTHROPIC_AUTH_TOKEN"] = api_key(model, keys.get) or "none"
    return child_environment() | _SWITCHES | own


def opening(question: Question) -> dict[str, Any]:
    """It cannot be given a conversation, so earlier steps are retold."""
    texts = [question.prompt.user]
    if question.history:
        steps = "\n\n".join(map(_retold, question.history))
        texts += [fenced("Your steps so far", steps), _GO_ON]
    content = [*map(_picture, question.pictures), {"type": "text", "text": "\n\n".join(texts)}]
    return {"type": "user", "message": {"role": "user", "content": content}}


def _retold(message: ModelMessage) -> str:
    return (
        f"{'You' if isinstance(message, ModelResponse) else 'Result'}: {text_of(message).strip()}"
    )


def _picture(picture: Picture) -> dict[str, Any]:
    data = base64.b64encode(picture.data).decode()
    return {
        "type": "image" if picture.media_type.startswith("image/") else "document",
        "source": {"type": "base64", "media_type": picture.media_type, "data": data},
    }
