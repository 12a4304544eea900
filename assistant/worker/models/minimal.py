"""Chat completions from servers that leave out or bend whatever they can."""

import json
import re
from typing import Any

from openai.types.chat import ChatCompletion
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError, ModelInvalidResponseError
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel

Fields = dict[str, Any]

_CUT_OFF = ("max_tokens", "model_length")
_END_OF_THOUGHT = re.compile(r"^</think>$", re.MULTILINE)


class MinimalChatModel(OpenAIChatModel):
    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        """Only what we read is validated, so that an odd field elsewhere loses no paid answer."""
        # JSON can spell half an emoji, which no file can hold.
        text = json.dumps(response.model_dump(warnings=False), ensure_ascii=False)
        reply = json.loads(text.encode(errors="replace"))
        choice = (reply.get("choices") or [{}])[0]
        if choice.get("finish_reason") == "error" or not choice.get("message"):
            raise self._failure(choice.get("error") or reply.get("error"), begun=bool(choice))
        ending = choice.get("finish_reason") or "stop"
        kept = {
            "index": 0,
            "message": _message(choice["message"]),
            "finish_reason": "length" if ending in _CUT_OFF else ending,
        }
        return LenientChatCompletion.model_validate(
            {
                "id": "",
                "object": "chat.completion",
                "created": 0,
                "model": reply.get("model") or self.model_name,
                "choices": [kept],
                "usage": _usage(reply.get("usage") or {}),
            }
        )

    def _failure(self, error: object, *, begun: bool) -> ModelAPIError:
        """A gateway that has already sent its 200 puts the real status into the body."""
        code = str(error.get("code")) if isinstance(error, dict) else ""
        if re.fullmatch(r"[45]\d\d", code):
            return ModelHTTPError(int(code), self.model_name, error, in_stream=begun)
        words = error.get("message") if isinstance(error, dict) else error
        return ModelInvalidResponseError(self.model_name, str(words or "it holds no answer"))


def _message(message: Fields) -> Fields:
    content = message.get("content")
    # Some chat templates open the thought themselves, so the reply holds only its end.
    if isinstance(content, str) and "<think>" not in content and _END_OF_THOUGHT.search(content):
        content = f"<think>{content}"
    calls = [_call(call) for call in message.get("tool_calls") or ()]
    mended = {"role": "assistant", "content": content, "tool_calls": calls or None}
    return message | mended | {"annotations": None}


def _call(call: Fields) -> Fields:
    """An empty id is replaced by the library, and a wrong name goes back to the model."""
    function = call.get("function") or {}
    arguments = function.get("arguments") or "{}"
    mended = {
        "name": function.get("name") or "unnamed",
        "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments),
    }
    return call | {"id": str(call.get("id") or ""), "type": "function", "function": mended}


def _usage(usage: Fields) -> Fields | None:
    """Half a count is none: the call is then charged by our estimate."""
    if usage.get("prompt_tokens") is None or usage.get("completion_tokens") is None:
        return None
    return usage | {"total_tokens": usage.get("total_tokens") or 0}
