import gc
import signal
import sys
from contextlib import ExitStack

import pytest
from hypothesis import settings

from tests.rig.mail_servers import OWNER, Dovecot, Pymap, SmtpServer
from tests.rig.model import PROVIDERS, ScriptedModel, say
from tests.rig.my_mail import PASSWORD, emptied
from tests.rig.owner import Owner
from tests.rig.telegram import Telegram
from tests.rig.warm import warm_python, warming_python, when_ready
from tests.rig.web import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED_PYTHON = pytest.StashKey[str]()


def pytest_configure():
    """A run that is told to end does so as on Ctrl-C, and leaves no temporary file behind."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A shell's background job ignores SIGINT, and the processes under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported and collected lives to the end, so it is never searched for garbage."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


def pytest_collection_modifyitems(items):
    """The long tests go first, so that none of them is left to run alone at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(("tests/journeys/", "tests/proof/")))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config):
    """All of xdist's workers share one warm Python, which loads while they collect."""
    stack = ExitStack()
    config.add_cleanup(stack.close)
    config.stash[SHARED_PYTHON] = stack.enter_context(warming_python())


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["python"] = node.config.stash[SHARED_PYTHON]


@pytest.fixture(scope="session")
def python(pytestconfig):
    if hasattr(pytestconfig, "workerinput"):
        yield when_ready(pytestconfig.workerinput["python"])
    else:
        with warm_python() as program:
            yield program


@pytest.fixture
def warm_children(python, monkeypatch):
    """For tests that call the product in this process, where it starts helpers or readers."""
    monkeypatch.setattr(sys, "executable", python)


@pytest.fixture
def newcomer(tmp_path, python, warm_children):
    """Before `init`."""
    return Owner(tmp_path, python)


@pytest.fixture
def owner(newcomer):
    return newcomer.init()


@pytest.fixture
def model(owner):
    with ScriptedModel(say("Noted.")) as scripted:
        owner.use_model(scripted)
        yield scripted


@pytest.fixture
def telegram(owner):
    with Telegram() as stand_in:
        owner.use_telegram(stand_in)
        yield stand_in


@pytest.fixture
def site(request):
    """A web site on loopback. If the test has an owner, their settings allow it."""
    with Site() as running:
        if "owner" in request.fixturenames:
            request.getfixturevalue("owner").configure(web=running.settings)
        yield running


@pytest.fixture
def smtp():
    with SmtpServer() as server:
        yield server


@pytest.fixture
def imap(request, owner, smtp):
    """pymap, unless the test is parametrised indirectly with another server."""
    with getattr(request, "param", Pymap)() as server:
        owner.use_mail(server, smtp)
        yield server


@pytest.fixture(scope="session")
def own_server():
    with Dovecot(username=OWNER, password=PASSWORD) as server:
        yield server


@pytest.fixture
def own_mailbox(own_server):
    """The owner's own mailbox, with no mail in it."""
    return emptied(own_server)


@pytest.fixture(params=PROVIDERS)
def desk(request, tmp_path, warm_children):
    from tests.rig.desk import Desk  # It loads the model libraries, which few tests need.

    with ScriptedModel() as model:
        desk = Desk(tmp_path, model, request.param)
        yield desk
        desk.ledger.close()
