"""The model loop: ask, run the tools, save, and again, until there is an ending."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from pydantic_ai.messages import ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart

from assistant.domain.outcome import EMPTY_ANSWER, Outcome, Setback
from assistant.worker import history
from assistant.worker.conclusion import conclude
from assistant.worker.context.prompt import Prompt
from assistant.worker.folder import RunFolder, Transcript
from assistant.worker.models.chain import ModelChain
from assistant.worker.run import Run
from assistant.worker.tools.calling import ToolResult, call_tool
from assistant.worker.tools.offering import offered_tools
from assistant.worker.tools.registry import TOOLS
from assistant.worker.tools.shell import files_made
from assistant.worker.trouble import Trouble

_CHANGES = {tool.name for tool in TOOLS.values() if tool.is_change}


class Conversation:
    """Each step is decided from the transcript alone, so any attempt can take the next one.

    What a step's tools stage is saved with their results. A step that is cut off is run again.
    """

    def __init__(
        self,
        run: Run,
        prompt: Prompt,
        models: ModelChain,
        transcript: Transcript,
        folder: RunFolder,
    ) -> None:
        self._run = run
        self._prompt = prompt
        self._models = models
        self._transcript = transcript
        self._messages = transcript.messages
        self._folder = folder

    async def finish(self) -> Outcome | Setback:
        try:
            while (outcome := await self._step()) is None:
                self._folder.save_transcript(self._transcript)
        except Trouble as trouble:
            return self._meet(trouble)
        finally:
            await self._models.close()
        return outcome

    async def _step(self) -> Outcome | None:
        last = self._messages[-1] if self._messages else None
        if isinstance(last, ModelResponse):
            return await self._follow(last)
        if self._run.progress.gave_up:
            return self._outcome(history.parting_words(self._messages))
        if self._run.has_asked:
            return self._outcome(history.answer(self._messages))
        if reason := history.why_stuck(self._messages):
            return self._stop(reason)
        await self._ask()
        return None

    async def _ask(self) -> None:
        reply = await self._models.ask(self._prompt, self._messages, offered_tools(self._run))
        self._transcript.model, self._transcript.unseen = reply.model, reply.unseen
        self._messages.append(reply.response)

    async def _follow(self, response: ModelResponse) -> Outcome | None:
        if response.finish_reason == "content_filter":
            return self._stop("The model refused to answer. Try other words.")
        if response.finish_reason == "length":
            # Its tool calls are not run: their arguments may be cut short too.
            limit = (response.metadata or {}).get("limit", "")
            reason = f"The answer was cut off. {limit}".strip()
            return self._stop(reason, history.everything_said(self._messages))
        if response.tool_calls:
            self._messages.append(ModelRequest(await self._call_all(response.tool_calls)))
            return None
        text = history.answer(self._messages)
        refused = history.refused_for_good(self._messages, _CHANGES)
        if text or self._has_results or refused:
            return self._outcome(text, refused=refused)
        return self._stop(f"The model {EMPTY_ANSWER}")

    async def _call_all(self, calls: list[ToolCallPart]) -> list[ToolReturnPart]:
        """Side by side. If one raises, the others end first, so that none is cut off mid-call."""
        tasks = [asyncio.create_task(self._call(call)) for call in calls]
        await asyncio.gather(*tasks, return_exceptions=True)
        return [task.result() for task in tasks]

    async def _call(self, call: ToolCallPart) -> ToolReturnPart:
        result = await self._run_tool(call.tool_name, call.args)
        return ToolReturnPart(
            call.tool_name,
            result.text,
            call.tool_call_id,
            outcome="success" if result.verdict == "ok" else "failed",
            metadata=result.verdict,
        )

    async def _run_tool(self, name: str, arguments: object) -> ToolResult:
        return await call_tool(self._run, name, arguments)

    def _meet(self, trouble: Trouble) -> Outcome | Setback:
        """At the day's or the month's cap only a run with nothing to show waits. A reminder that
        was staged must not ring a month late."""
        if trouble.cause in ("request cap", "budget"):
            said = history.everything_said(self._messages) if not trouble.setback else ""
            if self._has_something_to_show:
                go_on = f"“{self._run.record.id}: go on” asks for the rest."
                return self._stop(f"{trouble.reason} {go_on}", said)
            if said:  # A remark beside a tool call is kept, but it is no result.
                return replace(self._outcome(said), failure=trouble.reason)
        return trouble.setback or self._stop(trouble.reason)

    def _stop(self, reason: str, text: str = "") -> Outcome:
        """An early end keeps whatever there is, and is a failure only if there is nothing."""
        if text or self._has_something_to_show:
            return self._outcome(text or history.findings(self._messages), reason)
        tainted = self._run.progress.tainted
        return Outcome(failure=reason, tainted=tainted, model=self._transcript.model)

    @property
    def _has_something_to_show(self) -> bool:
        researched = any(each.say_something for each in self._run.progress.research.values())
        return bool(researched or self._has_results or history.findings(self._messages))

    @property
    def _has_results(self) -> bool:
        return bool(self._run.progress.effects or files_made(self._run))

    def _outcome(self, text: str, caveat: str = "", refused: Sequence[str] = ()) -> Outcome:
        unseen = [f"{name} (the model cannot take it)" for name in self._transcript.unseen]
        if unread := [*self._prompt.unread, *unseen]:
            caveat = f"{caveat} Not read: {', '.join(unread)}.".strip()
        text = f"{text}\n\n{files_made(self._run)}".strip()
        return conclude(self._run, text, self._transcript.model, caveat, refused)
