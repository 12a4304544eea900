"""Chat completions from servers that leave out whatever they can."""

from typing import Any

from openai.types.chat import ChatCompletion
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel


class MinimalChatModel(OpenAIChatModel):
    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        reply = response.model_dump(warnings=False)
        _fill(reply, id="", model=self.model_name, object="chat.completion")
        _fill(reply.get("usage"), prompt_tokens=0, completion_tokens=0, total_tokens=0)
        for choice in reply.get("choices") or ():
            _fill(choice, index=0)
            _fill(choice.get("message"), role="assistant")
        return LenientChatCompletion.model_validate(reply)


def _fill(fields: Any, **defaults: object) -> None:
    if isinstance(fields, dict):
        fields.update({name: value for name, value in defaults.items() if not fields.get(name)})
