"""`init` makes a home and a vault to start with, and `setup` guides the owner through the rest."""

import shutil
from collections.abc import Callable, Iterator
from importlib import resources
from pathlib import Path
from string import Template
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from assistant.base.errors import AssistantError, UsageError
from assistant.base.home import Home
from assistant.base.settings import Paths
from assistant.core.config import read_settings
from assistant.core.context import Context
from assistant.core.feature import InitStage, features, modules
from assistant.ledger.state import StateVar
from assistant.terminal import say, tell
from assistant.terminal.draft import Draft, SetupStep, confirm
from assistant.vault.names import spelled_as_in
from assistant.vault.templates import template, template_text

_INITIALISED = StateVar[bool]("initialised", False)


def init(
    vault: Annotated[Path, typer.Argument(help="The vault's folder, old or new.")],
    if_needed: Annotated[
        bool, typer.Option("--if-needed", help="Do nothing if this vault is set up already.")
    ] = False,
) -> None:
    """Write the settings and the missing notes. Nothing is overwritten."""
    vault, home = vault.expanduser().absolute(), Home.locate()
    if vault.exists() and not vault.is_dir():
        raise UsageError(f"{vault} is a file.", fix="Name the vault's folder.")
    if home.root.resolve().is_relative_to(vault.resolve()):
        raise UsageError(
            f"The home {home.root} is inside the vault, where its secrets would be synced.",
            fix="Set ASSISTANT_HOME to a folder outside it.",
        )
    _write_home(home, vault)
    context = Context.open(home)
    if context.vault.root.resolve() != vault.resolve():
        raise UsageError(
            f"{home.config} already names the vault {context.vault.root}.",
            fix="Change `vault` there, or set ASSISTANT_HOME to a new folder for a second vault.",
        )
    if if_needed and context.ledger.state.get(_INITIALISED):
        return  # Neither a deleted note nor an unmounted vault may be made anew.
    vault.mkdir(parents=True, exist_ok=True)
    _furnish(context)
    say(f"Settings: {home.config}")
    say(f"Time zone: {context.settings.timezone}. If it is not yours, set `timezone` there.")
    if not if_needed:
        say(f"Next: `assistant run`, then add a line to {context.settings.paths.inbox}.")
        say("To-dos and reminders work now. `assistant setup` adds a model, mail and pings.")


def _write_home(home: Home, vault: Path) -> None:
    home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not home.config.exists():
        import tomlkit

        quoted = tomlkit.item(str(vault)).as_string()
        settings = Template(template_text("config.toml")).substitute(vault=quoted)
        home.config.write_text(settings, encoding="utf-8")
    if not home.secrets.exists():
        home.secrets.touch(mode=0o600)
        home.secrets.write_text(template_text("secrets.env"))


def _furnish(context: Context) -> None:
    _run_stage(context, InitStage.LOCATE, say)
    context = context.after_moves()
    told_last: list[str] = []
    _run_stage(context, InitStage.BASELINE, told_last.append)
    _run_stage(context, InitStage.CLAIM, say)
    _write_templates(context)
    if not context.ledger.state.get(_INITIALISED):
        _run_stage(context, InitStage.ADOPT, say)
    context.ledger.state.set(_INITIALISED, True)
    _run_stage(context, InitStage.LOOK, say)
    for text in told_last:
        say(text)


def _run_stage(context: Context, stage: InitStage, report: Callable[[str], None]) -> None:
    for each in features():
        if stage in each.init and (text := each.init[stage](context)):
            report(text)


def _write_templates(context: Context) -> None:
    vault, paths = context.vault, context.settings.paths
    wanted = {spelled_as_in(vault, path): text for path, text in _templates(paths)}
    for path, text in wanted.items():
        if not vault.signature(path):
            vault.write(path, text, expected=None)
            say(f"Created {path}")
    for folder in (folder for each in features() for folder in each.folders):
        path = spelled_as_in(vault, Template(folder).substitute(vars(paths)))
        vault.path(path).mkdir(parents=True, exist_ok=True)


def _templates(paths: Paths) -> Iterator[tuple[str, str]]:
    """Yields paths and texts: the notes in the order of [paths], and then the rest by name."""
    names = {name for each in features() for name in each.templates}
    notes = {f"{key}.md": path for key, path in vars(paths).items() if f"{key}.md" in names}
    for name, path in notes.items():
        yield path, template(name, paths)
    for name in sorted(names - notes.keys()):
        source = Path(str(resources.files("vault_templates")), name)
        path = getattr(paths, source.stem)
        if source.is_file():
            yield path + source.suffix, template(name, paths)
        for file in sorted(source.rglob("*.md")):
            yield f"{path}/{file.relative_to(source)}", file.read_text(encoding="utf-8")


class SetupCommand(TyperCommand):
    """Its help names the steps. They are slow to import, so that waits until it is shown."""

    def format_help(self, *arguments: Any) -> None:
        self.params[0].help = f"Only one of: {', '.join(_steps())}."  # type: ignore[attr-defined]
        super().format_help(*arguments)


def setup(part: Annotated[str, typer.Argument()] = "") -> None:
    """Set up a model, mail, chat and more. Each part is tried, and can be skipped."""
    home = Home.locate()
    read_settings(home.config)
    tell("Enter takes the answer in [brackets]. A part is saved once it works; Ctrl-C leaves.")
    try:
        _guide(home, part.lower())
    except (KeyboardInterrupt, EOFError):
        print()
        raise AssistantError(
            "Setup was left early. Only the parts marked Saved were written.",
            fix="Run `assistant setup` to go on.",
        ) from None
    tell(f"\nThe settings are in {home.config}.")
    tell("Next: `assistant doctor`, then `assistant run` or `assistant service install`.")
    tell("An assistant that is running needs a restart.")


def _steps() -> dict[str, SetupStep]:
    values = (value for module in modules(lambda f: f.doctor) for value in vars(module).values())
    found = (value for value in values if isinstance(value, SetupStep))
    return {step.name: step for step in sorted(found, key=lambda step: step.number)}


def _guide(home: Home, only: str) -> None:
    """Each step is saved whole once it works, or not at all."""
    steps = _steps()
    usual = (step for step in steps.values() if not step.only_by_name)
    offered = [step.name for step in usual if not step.program or shutil.which(step.program)]
    if only and only not in steps:
        raise UsageError(f"Setup has no part called {only}.", fix=f"It has: {', '.join(steps)}.")
    failed = []
    for name in [only] if only else offered:
        step, draft = steps[name], Draft(home)
        tell(f"\n== {name.replace('_', ' ').capitalize()} ==\n{step.purpose}")
        if not (only or _is_wanted(step, draft)):
            continue
        if _attempt(step, draft):
            draft.save()
            tell("Saved.")
        else:
            failed.append(name)
    if failed:
        raise AssistantError(
            f"Not saved: {', '.join(failed)}.", fix=f"Run `assistant setup {failed[0]}` later."
        )


def _is_wanted(step: SetupStep, draft: Draft) -> bool:
    try:
        if present := step.present(draft):
            return confirm(f"Already set up: {present}. Change it?", default=False)
        return confirm("Set it up now?", default=not step.is_opt_in)
    except EOFError:
        if step.is_opt_in:  # Piped answers may end before it.
            return False
        raise


def _attempt(step: SetupStep, draft: Draft) -> bool:
    while True:
        try:
            step.set_up(draft)
            return True
        except AssistantError as error:
            tell(draft.secrets.redact(f"That did not work. {error}"))
        if not confirm("Try again? Your answers are kept.", default=True):
            return False
