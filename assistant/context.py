"""One home, opened: what every part of the daemon and every command works with."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from assistant.bell import Bell
from assistant.clock import Clock
from assistant.config.home import Home
from assistant.config.reading import read_settings
from assistant.config.secrets import Secrets
from assistant.config.settings import Model, Paths, Settings
from assistant.domain.errors import UsageError
from assistant.ledger import Ledger
from assistant.vault.changes import Changes
from assistant.vault.store import Vault

DEFAULT_MODEL = "claude-sonnet-5-5"


@dataclass(frozen=True)
class Context:
    home: Home
    settings: Settings
    """Its `paths` say where the notes are now."""
    secrets: Secrets
    ledger: Ledger
    vault: Vault
    clock: Clock
    bell: Bell
    changes: Changes = field(default_factory=Changes)
    configured: Paths = field(default_factory=Paths)
    """The paths as config.toml has them. The owner may have moved notes since."""

    @classmethod
    def open(
        cls,
        home: Home,
        now: datetime | None = None,
        settings: Settings | None = None,
        *,
        checked: bool = True,
    ) -> "Context":
        """`now` sets the clock. Without a zone, it is read in the owner's.

        Unless `checked`, damage inside the ledger is left for the caller to find.
        """
        settings = settings or read_settings(home.config)
        secrets = Secrets.of(home, settings)
        if not settings.models and secrets.get("ANTHROPIC_API_KEY"):
            default = Model(provider="anthropic", name=DEFAULT_MODEL)
            settings = replace(settings, models=(default,))
        if now and not now.tzinfo:
            now = now.replace(tzinfo=settings.zone)
        ledger = Ledger(home.ledger, secrets)
        if checked:
            ledger.check_if_quick()
        return cls(
            home=home,
            settings=_following(settings, settings.paths, ledger),
            configured=settings.paths,
            secrets=secrets,
            ledger=ledger,
            vault=Vault(settings.vault),
            clock=Clock(settings.zone, now),
            bell=Bell(home.bell),
        )

    def after_moves(self) -> "Context":
        settings = _following(self.settings, self.configured, self.ledger)
        return replace(self, settings=settings, changes=Changes())

    def close(self) -> None:
        self.ledger.close()
        self.bell.close()


def _following(settings: Settings, configured: Paths, ledger: Ledger) -> Settings:
    paths = replace(configured, **ledger.places.followed(vars(configured)))
    try:
        return replace(settings, paths=paths)
    except ValueError as error:
        raise UsageError(f"With the notes that were moved, {error}.") from None
