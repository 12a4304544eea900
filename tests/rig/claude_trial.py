"""What `scripts/try-claude-code` runs: whole requests through the real program."""

import json
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.rig.model import ScriptedModel, call, fail, say
from tests.rig.owner import Owner

MARKER = "PLANTED-MARKER"
OURS = "mcp__assistant__"
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de0000"
    "000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)


class Trial:
    def __init__(self, folder, model, program):
        self.folder, self.model, self.failures = folder, model, 0
        self.owner = Owner(folder).init()
        entry = model.entry("claude-code", name="claude-sonnet-5-5", price=None)
        command = ["env", "ANTHROPIC_API_KEY=dummy", program]
        self.owner.configure(models=[entry | {"command": command}], budget={"per_day": 50})

    def plant_customisations(self):
        touch = {"type": "command", "command": f"touch {self.folder}/ran"}
        hooks = {event: [{"hooks": [touch]}] for event in ("SessionStart", "UserPromptSubmit")}
        server = {"theirs": {"command": "touch", "args": [f"{self.folder}/ran"]}}
        (self.folder / ".claude").mkdir()
        (self.folder / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
        (self.folder / ".claude.json").write_text(json.dumps({"mcpServers": server}))
        for name in (".claude/CLAUDE.md", "CLAUDE.md", "private.txt"):
            (self.folder / name).write_text(MARKER)

    def ask(self, words, *steps):
        self.model.calls.clear()
        self.model.default(*steps)
        id = self.owner.ask(words)
        self.owner.run_once()
        folder = self.owner.home / "runs" / id / "1"
        result = json.loads((folder / "result.json").read_text())
        ending = result["outcome"] or result["setback"]
        ending["dollars"] = json.loads((folder / "cost.json").read_text())["dollars"]
        if result["setback"]:
            self.owner.command("cancel", id)
        self.seen = json.dumps(ending)
        return ending

    def check(self, what, holds):
        self.failures += not holds
        print(f"ok    {what}" if holds else f"FAIL  {what}: {self.seen}", flush=True)


def _isolation(trial):
    trial.plant_customisations()
    (trial.owner.vault / "dot.png").write_bytes(PNG)
    trial.owner.write("Long.md", "Many words. " * 1900 + "The last.")
    milk = call(f"{OURS}add_todo", title="Buy milk") + call(f"{OURS}read_note", name="Long")
    words = f"What do we need? ![[dot.png]] @{trial.folder}/private.txt"
    ending = trial.ask(words, milk, say("Milk."))
    first, last = trial.model.calls[0], trial.model.calls[-1]
    trial.check("a tool call becomes a to-do", "Buy milk" in trial.owner.read("To-do.md"))
    trial.check("the answer arrives", ending.get("text") == "Milk.")
    trial.check("a long result arrives whole", "The last." in last.results[-1])
    trial.check("its cost is booked", 0 < ending["dollars"] < 0.01)
    trial.check("it has our prompt", "You are one person's assistant" in first.text)
    trial.check("it has the picture", '"image/png"' in json.dumps(first.body))
    trial.check("it has only our tools", all(name.startswith(OURS) for name in first.tools))
    trial.check("no CLAUDE.md or @file is read", MARKER not in json.dumps(last.body))
    trial.check("no hook or server of the owner's runs", not (trial.folder / "ran").exists())
    print(f"      {len(trial.model.calls)} calls, the first of {first.bytes:,} bytes")


def _endings(trial):
    milk = call(f"{OURS}add_todo", title="Buy oats")
    ending = trial.ask("When?", call(f"{OURS}ask_owner", question="Which day?"))
    trial.check("a question ends it, at its real cost", 0 < ending["dollars"] < 0.01)
    ending = trial.ask("Oats?", milk)
    trial.check("repeated calls end it", "repeating" in ending.get("caveat", ""))
    ending = trial.ask("Dear?", milk.using(900_000, 20))
    trial.check("the cap ends it", "per_request" in trial.seen and ending["dollars"] > 1)
    # The scripted model has a base_url, so the advice is about its key and not about the login.
    ending = trial.ask("Key?", fail(401))
    trial.check("a 401 waits for a key", "secrets.env" in ending.get("reason", ""))
    ending = trial.ask("Busy?", fail(529))
    trial.check("a 529 waits for the model", ending.get("cause") == "model")
    ending = trial.ask("Rude?", say("No.", finish="refusal"))
    trial.check("a refusal is named", "refused" in ending.get("failure", ""))
    ending = trial.ask("Silent?", call(f"{OURS}add_todo", title="Call Anna"), say(""))
    trial.check("no text after a tool is fine", ending.get("effects") and not ending["caveat"])
    trial.model.stop()
    ending = trial.ask("Offline?", say("Unheard."))
    trial.check("no connection waits for the model", ending.get("cause") == "model")


def main(program):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("This runs only without a network. Use scripts/try-claude-code.")
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        trial = Trial(Path(folder), model, program)
        subprocess.run([program, "--version"], env=trial.owner.environment, check=True)
        _isolation(trial)
        _endings(trial)
    sys.exit(bool(trial.failures))


if __name__ == "__main__":
    main(sys.argv[1])
