import pytest

from tests.rig.mail_servers import Pymap, SmtpServer
from tests.rig.model import ScriptedModel, say
from tests.rig.owner import Owner
from tests.rig.telegram import Telegram
from tests.rig.web import Site


@pytest.fixture
def newcomer(tmp_path, python):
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
def site(owner):
    with Site() as running:
        owner.configure(web=running.settings)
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
