"""The daemon stays small only as long as it loads nothing heavy."""

import ast
import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from assistant.core.feature import installed
from tests.rig.everything import switch_everything_on
from tests.rig.owner import eventually
from tests.rig.package import SOURCE
from tests.rig.telegram import Telegram

HEAVY = {"pydantic", "httpx", "icalendar", "lxml", "typer", "rich", "dkim", "PIL", "feedparser"}
HEAVY |= {"annotated_types", "platformdirs", "tomllib", "w3lib", "pydantic_ai", "tomlkit", "pypdf"}
HEAVY |= {"msal", "requests", "caldav"}
NOT_THE_DAEMONS = {"assistant.worker", "assistant.terminal", "assistant.cli"}
NOT_THE_DAEMONS |= {"assistant.features.search.index", "assistant.features.search.search"}
NOT_THE_DAEMONS |= {"assistant.features.search.indexing", "assistant.features.watches.pages"}
WIRE = """
import json, sys
import assistant.serve as serve
from assistant.core.context import Context
from assistant.core.feature import features

home = serve.Home.locate()
settings = serve.run_in_subprocess(serve.read_settings, home.config)
context = Context.open(home, None, settings)
serve.daemon.make_services(context)
off = [kind.name for each in features() for kind in each.services if not kind.is_on(context)]
print(json.dumps([list(sys.modules), off]))
"""


def test_the_daemon_loads_no_heavy_library_whatever_is_switched_on(owner):
    switch_everything_on(owner)
    command = [sys.executable, "-c", WIRE]
    loaded, off = json.loads(subprocess.check_output(command, env=owner.environment))
    assert off == ["Telegram's buttons"]  # It stands in for the receiver, and shares its module.
    ours = {f"assistant.{at}.{name}" for at in ("channels", "features") for name in installed(at)}
    assert ours | {"assistant.core.dispatcher", "msgspec"} <= set(loaded)
    unwanted = HEAVY | NOT_THE_DAEMONS
    assert all(map(find_spec, unwanted)), "a name that no longer exists guards nothing"
    assert not unwanted.intersection(loaded)


def test_no_function_imports_one_of_our_own_modules():
    """What the daemon loads can then be read from the tops of the files."""
    files = list(SOURCE.rglob("*.py"))
    late = {
        f"{file.relative_to(SOURCE)}:{node.lineno}"
        for file in files
        for function in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef)
        for node in ast.walk(function)
        if imports_ours(node)
    }
    assert SOURCE / "daemon.py" in files and not sorted(late)


def imports_ours(node):
    if isinstance(node, ast.ImportFrom):
        return node.level or node.module.partition(".")[0] == "assistant"
    return isinstance(node, ast.Import) and any(
        each.name.partition(".")[0] == "assistant" for each in node.names
    )


def test_httpx_comes_without_its_command_line():
    command = [sys.executable, "-c", "import sys, assistant, httpx; print(*sys.modules)"]
    loaded = subprocess.check_output(command, text=True).split()
    assert "httpx" in loaded and {"click", "rich", "pygments"}.isdisjoint(loaded)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_daemon_answers_in_chat_without_the_modules_that_it_shuts_out(owner):
    with Telegram() as telegram:
        owner.use_telegram(telegram)
        owner.configure(telegram={"accept_requests": True})
        with owner.daemon(cold=True) as daemon:
            telegram.receive("status")
            eventually(lambda: telegram.texts)
            mapped = Path(f"/proc/{daemon.pid}/maps").read_text()
    assert "msgspec" in mapped and "_lzma" not in mapped and "_bz2" not in mapped
