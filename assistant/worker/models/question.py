"""One call's input in pydantic-ai's terms, how many tokens it is likely to be, and its reply."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    UserContent,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from assistant.worker.context.attachments import Picture
from assistant.worker.context.fence import fenced
from assistant.worker.context.prompt import Prompt
from assistant.worker.tool import Tool

# Providers wrap the tools in a prompt of their own.
_OVERHEAD_TOKENS = 400
_TOKENS_PER_PAGE = 5000


@dataclass(frozen=True)
class Question:
    prompt: Prompt
    history: Sequence[ModelMessage]
    tools: Sequence[Tool]
    pictures: Sequence[Picture]
    """Those of the prompt that this model takes."""

    @property
    def unseen(self) -> list[str]:
        return [picture.name for picture in self.prompt.pictures if picture not in self.pictures]

    def messages(self) -> list[ModelMessage]:
        opening = ModelRequest([UserPromptPart(self._opening())], instructions=self.prompt.system)
        return [opening, *self.history]

    def parameters(self) -> ModelRequestParameters:
        definitions = [
            ToolDefinition(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=tool.schema,
                strict=False,
            )
            for tool in self.tools
        ]
        return ModelRequestParameters(function_tools=definitions)

    def estimate_tokens(self) -> int:
        tools = [(tool.name, tool.description, tool.schema) for tool in self.tools]
        texts = [self.prompt.system, self.prompt.user, json.dumps(tools, separators=(",", ":"))]
        texts += map(text_of, self.history)
        pages = sum(picture.pages for picture in self.pictures)
        return _OVERHEAD_TOKENS + sum(map(tokens_in, texts)) + pages * _TOKENS_PER_PAGE

    def _opening(self) -> str | list[UserContent]:
        """A plain string where it can be, because that is all that some servers take."""
        text = self.prompt.user
        if self.unseen:
            names = fenced("Attachments that you cannot see", "\n".join(self.unseen))
            text = f"{names}\n\n{text}"
        files = [BinaryContent(p.data, media_type=p.media_type) for p in self.pictures]
        return [*files, text] if files else text


@dataclass(frozen=True)
class Reply:
    response: ModelResponse
    """Its metadata names the `limit` that would have cut it off, and whether that is `capped`."""
    model: str
    unseen: list[str]
    """The attachments that the model could not take."""


def tokens_in(text: str) -> int:
    """Meant to err high: English has about four bytes to a token, and a digit may be one."""
    return len(text.encode(errors="replace")) // 3 + sum(map(text.count, "0123456789"))


def text_of(message: ModelMessage) -> str:
    calls = message.tool_calls if isinstance(message, ModelResponse) else []
    contents = [str(getattr(part, "content", "")) for part in message.parts]
    return " ".join(contents + [f"{call.tool_name} {call.args_as_json_str()}" for call in calls])
