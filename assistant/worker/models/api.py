"""A model behind a provider's API. Each call is reserved before it is made, and settled after."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelAPIError, ModelEmptyResponseError, ModelInvalidResponseError
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model as Client
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

from assistant.config.secrets import Secrets
from assistant.config.settings import Model
from assistant.worker.context.prompt import Prompt
from assistant.worker.models import clients
from assistant.worker.models.question import Question, Reply, text_of, tokens_in
from assistant.worker.money.purse import Purse
from assistant.worker.tool import Tool
from assistant.worker.trouble import Trouble, cost_nothing, explain, may_be_about_files

_PROBE_TOKENS, _PROBE_SECONDS = 16, 90


class ApiModel:
    def __init__(self, model: Model, keys: Mapping[str, str], purse: Purse) -> None:
        self._model = model
        self._keys = keys
        self._purse = purse
        self._http = clients.http_client()
        self._takes_pictures = True

    async def ask(
        self, prompt: Prompt, history: Sequence[ModelMessage], tools: Sequence[Tool]
    ) -> Reply:
        """A model that refuses the pictures is asked again without them."""
        model = self._model
        pictures = [p for p in prompt.pictures if self._takes_pictures and p.suits(model.provider)]
        question = Question(prompt, history, tools, pictures)
        try:
            return Reply(await self._call(question), model.name, question.unseen)
        except ModelAPIError as error:
            if not (pictures and may_be_about_files(error)):
                raise explain(error, model, Secrets(self._keys)) from None
        self._takes_pictures = False
        return await self.ask(prompt, history, tools)

    async def close(self) -> None:
        await self._http.aclose()

    async def _call(self, question: Question) -> ModelResponse:
        model = self._model
        client = clients.connect(model, self._keys, self._http)
        input_tokens = question.estimate_tokens()
        reservation = await self._purse.reserve(model, input_tokens)
        settings = clients.call_settings(model, reservation.max_tokens)
        try:
            response = await _request(client, question, settings)
        except ModelAPIError as error:
            (self._purse.release if cost_nothing(error) else self._purse.lose)(reservation)
            raise
        self._purse.settle(reservation, _usage(response, input_tokens, reservation.max_tokens))
        if reservation.cap == "budget" and response.finish_reason == "length" and not response.text:
            # There is nothing to deliver, and tomorrow there is room for the whole reply.
            raise Trouble("budget", reservation.limit)
        limit = {"limit": reservation.limit, "capped": reservation.cap is not None}
        return replace(response, metadata={**(response.metadata or {}), **limit})


async def probe(model: Model, keys: Mapping[str, str]) -> None:
    """One call that is too small to be charged to a budget. Raises Trouble."""
    model = replace(model, timeout_seconds=min(model.timeout_seconds, _PROBE_SECONDS))
    question = Question(Prompt("Be brief.", "Say OK.", pictures=[], unread=[]), (), (), ())
    async with clients.http_client() as http:
        client = clients.connect(model, keys, http)
        try:
            await _request(client, question, clients.call_settings(model, _PROBE_TOKENS))
        except ModelEmptyResponseError:
            pass  # A model that thinks first has no tokens left for words.
        except ModelAPIError as error:
            raise explain(error, model, Secrets(keys)) from None


async def _request(client: Client, question: Question, settings: ModelSettings) -> ModelResponse:
    messages, parameters = question.messages(), question.parameters()
    try:
        return await model_request(
            client, messages, model_settings=settings, model_request_parameters=parameters
        )
    except (TypeError, AttributeError) as error:
        # The SDKs do not validate replies, so JSON of another shape surfaces as one of these.
        raise ModelInvalidResponseError(client.model_name, repr(error)) from error


def _usage(response: ModelResponse, input_tokens: int, max_tokens: int) -> RequestUsage:
    """A server that reports no usage is charged our estimate."""
    if response.usage.input_tokens or response.usage.output_tokens:
        return response.usage
    output_tokens = min(tokens_in(text_of(response)), max_tokens)
    return RequestUsage(input_tokens=input_tokens, output_tokens=output_tokens)
