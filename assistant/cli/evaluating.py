"""`eval`: a score for one of the configured models."""

import signal
import sys
from typing import Annotated, Literal

import typer

from assistant.cli.printing import AsJson, say_json
from assistant.config.home import Home
from assistant.context import Context
from assistant.domain.errors import AssistantError
from assistant.domain.wording import show_count
from assistant.setup.terminal import spinner, tell


def eval(
    model: Annotated[
        str | None, typer.Option(help="Its name in config.toml, or its place there, from 1.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(help="Topics or cases, such as events,todos.three.")
    ] = None,
    language: Annotated[
        Literal["en", "de"] | None, typer.Option(help="Only the requests in this language.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="At most this many, spread over the topics.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score a model on sample requests in a scratch vault. The calls count against your budget."""
    from assistant.evaluation import report
    from assistant.evaluation.cases import choose_cases
    from assistant.evaluation.running import choose_model, evaluate

    def progress(*lines: str, indent: int = 0) -> None:
        tell("\n".join(lines), indent, sys.stderr if as_json else None)

    owner = Context.open(Home.locate())
    entry, cases = choose_model(owner.settings, model), choose_cases(only or (), language, limit)
    progress(
        f"Putting {show_count(len(cases), 'request')} to {entry.name}, in a scratch vault.",
        "The calls count against your budget. Ctrl-C stops, and shows the score so far.\n",
    )
    for stop in (signal.SIGTERM, signal.SIGHUP):  # so that the bill is settled then too
        signal.signal(stop, signal.default_int_handler)
    verdicts = []
    try:
        with spinner("Waiting for the model"):
            for verdict in evaluate(owner, entry, cases):
                verdicts.append(verdict)
                progress(
                    *report.progress_lines(verdict, len(verdicts), len(cases)), indent=report.INDENT
                )
    except KeyboardInterrupt:
        raise AssistantError("The evaluation was stopped.") from None
    finally:
        figures = report.figures(entry.name, verdicts, len(cases))
        if as_json:
            say_json(figures)
        elif verdicts:
            progress("", *report.summary_lines(figures))
