"""Everything that must be transactional, in one SQLite file. All SQL lives in this package."""

from pathlib import Path

from assistant.ledger.attempts import Attempts
from assistant.ledger.database import Database
from assistant.ledger.events import Events
from assistant.ledger.marks import Marks
from assistant.ledger.origins import Origins
from assistant.ledger.outbox import Effects, Messages
from assistant.ledger.requests import Requests
from assistant.ledger.spend import Spend


class Ledger:
    def __init__(self, file: Path) -> None:
        database = Database(file)
        self.transaction = database.transaction
        self.close = database.close
        self.requests = Requests(database)
        self.attempts = Attempts(database)
        self.effects = Effects(database)
        self.messages = Messages(database)
        self.origins = Origins(database, self.requests)
        self.spend = Spend(database)
        self.events = Events(database)
        self.marks = Marks(database)
