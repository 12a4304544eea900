"""`service install`: starting with the machine."""

import os

import typer

from assistant.cli.printing import say
from assistant.config.home import Home
from assistant.config.reading import read_settings
from assistant.config.secrets import secret_names
from assistant.service.unit import ENABLE, LINGER, RESTART, STATUS, unit_file, unit_text

app = typer.Typer(help="Run the assistant as a service.", no_args_is_help=True)


@app.command()
def install() -> None:
    """Write a systemd user unit, and print the commands that start it."""
    home, file = Home.locate(), unit_file()
    models = read_settings(home.config).models
    text, is_update = unit_text(home), file.exists()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    say(
        f"Wrote {file}",
        "It is not in use yet. Stop any `assistant run` of your own, and then:\n",
        "  systemctl --user daemon-reload",
        f"  {ENABLE}",
        *([f"  {RESTART}    # or the old unit keeps running"] if is_update else []),
        f"  {LINGER}    # to run with nobody logged in",
        "  assistant doctor\n",
        f"If it does not start: {STATUS}",
        f"Its log: {home.log}",
    )
    if names := [name for name in secret_names(models) if os.environ.get(name)]:
        say(f"The service will not see this shell's {', '.join(names)}. Use {home.secrets}.")
