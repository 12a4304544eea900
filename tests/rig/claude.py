"""A stand-in for `claude -p`, which plays a list of steps and calls our tools over MCP.

Its events and its quiet failures copy version 2.1.358. `scripts/try-claude-code` runs the real one.
"""

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

COST = 0.03


def use(tool, **arguments):
    return {"do": "call", "name": tool, "arguments": arguments}


def tell(text):
    return {"do": "say", "text": text}


def end(**report):
    return {"do": "end", "report": report}


DEAD_SERVER, HANG, CRASH = ({"do": name} for name in ("dead", "hang", "crash"))


class StandIn:
    """The test's side."""

    def __init__(self, folder):
        self.folder = folder / "claude"
        self.folder.mkdir()

    def entry(self, **settings):
        command = [sys.executable, "-I", __file__, str(self.folder)]
        return {"provider": "claude-code", "name": "sonnet", "command": command, **settings}

    def play(self, *scripts):
        """One list of steps for each start. The last repeats."""
        (self.folder / "scripts").write_text(json.dumps(scripts))

    @property
    def starts(self):
        return _lines(self.folder / "starts")

    @property
    def results(self):
        return _lines(self.folder / "results")

    @property
    def is_hanging(self):
        return (self.folder / "hanging").exists()


def _lines(file):
    return list(map(json.loads, file.read_text().splitlines())) if file.exists() else []


def _note(file, value):
    with file.open("a") as notes:
        notes.write(json.dumps(value) + "\n")


def _option(name):
    return sys.argv[sys.argv.index(name) + 1]


def _emit(type, **fields):
    print(json.dumps({"type": type, **fields}), flush=True)


def _finish(**report):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 20}
    usual = {"subtype": "success", "is_error": False, "total_cost_usd": COST, "usage": usage}
    _emit("result", **usual | report)
    sys.stdin.read()
    sys.exit()


def _request(server, method, **params):
    """An interrupt ends the run while it waits."""
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    print(json.dumps(message), file=server.stdin, flush=True)
    if sys.stdin in select.select([sys.stdin, server.stdout], [], [])[0]:
        assert json.loads(sys.stdin.readline())["request"] == {"subtype": "interrupt"}
        _finish(subtype="error_during_execution", is_error=True)
    return json.loads(server.stdout.readline())["result"]


def _main(folder):
    scripts = json.loads((folder / "scripts").read_text())
    steps = scripts[min(len(_lines(folder / "starts")), len(scripts) - 1)]
    content = json.loads(sys.stdin.readline())["message"]["content"]
    ((name, entry),) = json.loads(_option("--mcp-config"))["mcpServers"].items()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen([entry["command"], *entry["args"]], text=True, **pipes)
    _request(server, "initialize")
    start = {
        "pids": [os.getpid(), server.pid],
        "arguments": sys.argv[2:],
        "environment": dict(os.environ),
        "dollars": float(_option("--max-budget-usd")),
        "system": Path(_option("--system-prompt-file")).read_text(),
        "content": content,
        "tools": [tool["name"] for tool in _request(server, "tools/list")["tools"]],
    }
    _note(folder / "starts", start)
    status = "failed" if DEAD_SERVER in steps else "connected"
    _emit("system", subtype="init", mcp_servers=[{"name": name, "status": status}])
    for step in steps:
        _play(step, server, folder)
    _finish(result=steps[-1].get("text", ""))


def _play(step, server, folder):
    match step.pop("do"):
        case "say":
            _emit("assistant", message={"content": [{"type": "text", **step}]})
        case "call":
            _note(folder / "results", _request(server, "tools/call", **step))
        case "end":
            _finish(**step["report"])
        case "hang":
            (folder / "hanging").touch()
            signal.pause()
        case "crash":
            sys.exit('{"type": "res\npanic: out of memory')


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
