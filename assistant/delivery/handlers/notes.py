"""Effects that write a report, a draft or a goal."""

from dataclasses import replace

from assistant.delivery.handlers.base import Handler
from assistant.delivery.writer import Writer
from assistant.domain.effects.notes import AddGoals, Draft, WriteReport
from assistant.domain.message import Message, Receipt
from assistant.domain.wording import shorten
from assistant.templates import template
from assistant.vault.goals import parse_goals
from assistant.vault.inert import inert, inert_line
from assistant.vault.lines import append_lines
from assistant.vault.names import keyed_name, mailto_url, wikilink
from assistant.vault.properties import with_properties


class WriteReportHandler(Handler[WriteReport]):
    def apply(self, writer: Writer) -> Receipt:
        record = self.record
        callouts = []
        if record.text:
            callouts.append(f"> [!quote]- You asked\n> {inert_line(shorten(record.text, 1000))}")
        if record.reason:
            callouts.append(f"> [!warning] Partial\n> {inert_line(record.reason)}")
        body = "\n\n".join([*callouts, inert(self.effect.body)])
        path = _write_report(self, writer, self.effect.title, body)
        return Receipt(text=f"Report: {self.effect.title}", note=path)

    def describe(self) -> str:
        return f"Write the report “{self.effect.title}”"

    def is_safe_if_tainted(self) -> bool:
        return True

    def tell(self, answer: Message, receipt: Receipt) -> Message:
        """The answer is the report's text already."""
        return answer


class DraftHandler(Handler[Draft]):
    def apply(self, writer: Writer) -> Receipt:
        draft = self.effect
        link = mailto_url(draft.to, draft.subject, draft.body)
        head = f"To: {inert_line(draft.to or 'not known')} · [Open in your mail app]({link})"
        body = f"{head}\n\n{inert(draft.body)}"
        path = _write_report(self, writer, f"Draft - {draft.subject}", body)
        return Receipt(text=f"Draft for you to send: {draft.subject}", note=path)

    def describe(self) -> str:
        return f"Draft the letter “{self.effect.subject}”"

    def is_safe_if_tainted(self) -> bool:
        return True

    def tell(self, answer: Message, receipt: Receipt) -> Message:
        return replace(answer, drafts=(*answer.drafts, self.effect))


def _write_report(
    handler: Handler[WriteReport] | Handler[Draft], writer: Writer, title: str, body: str
) -> str:
    record, ledger = handler.record, handler.ledger
    # Not today's date: a repeat after midnight must arrive at the same name.
    received = record.received.astimezone(handler.context.settings.zone)
    name = f"{received:%Y-%m-%d} {keyed_name(title, writer.key)}"
    path = f"{handler.paths.reports}/{name}.md"
    earlier = [other.note for other in ledger.requests.thread_before(record) if other.note]
    properties = {
        "request": record.id,
        "date": handler.now,
        "model": record.model or None,
        "cost": round(ledger.spend.of(record.id) or 0, 4),
        "follows": wikilink(earlier[-1]) if earlier else None,
    }
    ledger.origins.record(record.id, path)
    writer.create(path, with_properties(properties, f"{body}\n"))
    return path


class AddGoalsHandler(Handler[AddGoals]):
    def apply(self, writer: Writer) -> Receipt:
        writer.edit(self.paths.goals, self._with_goals, start=template("goals", self.paths))
        return Receipt(text=f"Goals added: {'; '.join(self.effect.goals)}", note=self.paths.goals)

    def describe(self) -> str:
        return f"Add the goals: {'; '.join(self.effect.goals)}"

    def _with_goals(self, text: str) -> str:
        goals = parse_goals(text)
        known = {goal.title.casefold() for goal in goals}
        new = [inert_line(goal) for goal in self.effect.goals if goal.casefold() not in known]
        if any("#" not in goal.link for goal in goals):
            return append_lines(text, [f"- {goal}" for goal in new])
        return append_lines(text, [line for goal in new for line in ("", f"## {goal}")])
