"""A seeded slice of the crash matrix, and that the matrix is complete and can fail."""

import random

import pytest

from assistant.channels.chat import ChatReceiver
from assistant.core.feature import features
from assistant.core.handler import Writer
from assistant.core.sender import Sender
from assistant.domain.effect import KINDS as EFFECTS
from assistant.features.conversation.effects import ControlHandler
from assistant.ledger.journal import Journal
from assistant.ledger.outbox import Effects
from assistant.worker.folder import RunFolder
from tests.proof.extra_rows import EXTRA_ROWS
from tests.proof.matrix import KINDS, Trial
from tests.proof.rows import ROWS
from tests.proof.tripwire import Tripwire
from tests.proof.world import CHANNELS

# Each breaks the product in the trial's processes, in a way that only a kill can show.
FLAWS = {
    "holds “Leeks” 2 times": (
        "inbox line",
        "edit_note",
        "from assistant.core.handler import Writer\nWriter.has_written = lambda *_: False",
    ),
    "ended as []": (
        "telegram",
        "show_status",
        """
from assistant.channels.telegram.bot import Bot
from assistant.channels.telegram.service import TelegramReceiver

def take(self, *arguments, take=TelegramReceiver.take):
    Bot.of(self.context).call("getUpdates", offset=10**6)
    take(self, *arguments)

TelegramReceiver.take = take
""",
    ),
}


def test_every_kind_of_effect_has_a_row():
    features()
    kinds = EFFECTS.keys() - {"removed"}  # No installed feature makes that one.
    assert kinds == KINDS, "Give each kind a row in tests/proof/rows.py or extra_rows.py."


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_slice_loses_and_doubles_nothing(channel, tmp_path, python):
    rows = [random.Random(channel).choice([row for row in ROWS if channel in row.channels])]
    with Trial(tmp_path, python, Tripwire(tmp_path / "tripwire"), channel, rows) as trial:
        trial.play(share=0.15, seed=channel)
        assert trial.problems() == [], trial.kills


@pytest.mark.parametrize("symptom", FLAWS)
def test_a_planted_flaw_is_found(symptom, tmp_path, python):
    channel, kind, flaw = FLAWS[symptom]
    tripwire, rows = Tripwire(tmp_path / "tripwire"), [row for row in ROWS if row.kind == kind]
    tripwire.aim_at(Writer.edit, ChatReceiver.take)
    tripwire.plant(flaw)
    with Trial(tmp_path, python, tripwire, channel, rows) as trial:
        trial.play()
        assert trial.kills
        assert any(symptom in problem for problem in trial.problems())


def test_effects_that_count_or_look_back_say_the_same_when_they_are_repeated(tmp_path, python):
    kinds = {"snooze", "import_inbox", "import_events", "tidy_todos", "control"}
    tripwire, rows = Tripwire(tmp_path / "tripwire"), [row for row in ROWS if row.kind in kinds]
    tripwire.aim_at(Effects.settle, Journal.settle, ControlHandler.apply)
    with Trial(tmp_path, python, tripwire, "command", rows) as trial:
        trial.play()
        assert kinds <= {kill.effect for kill in trial.kills}
        assert trial.problems() == []


def test_a_kill_tells_which_job_it_hit_and_whether_it_cut_a_send_off(tmp_path, python):
    tripwire = Tripwire(tmp_path / "tripwire")
    rows = [row for row in EXTRA_ROWS if row.kind == "deliver_edition"]
    tripwire.aim_at(RunFolder.save_cost, Sender._try)
    with Trial(tmp_path, python, tripwire, "telegram", rows) as trial:
        trial.play()
        assert "make_newspaper" in {kill.effect for kill in trial.kills}
        assert {kill.cut_off_send for kill in trial.kills} == {False, True}
        assert trial.problems() == []
