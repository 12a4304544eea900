"""Every check, in the order of `doctor`'s report."""

from collections.abc import Iterator

from assistant.checks import (
    consoles,
    feed,
    history,
    home,
    mailbox,
    models,
    newspaper,
    service,
    slack,
    sync,
    telegram,
    tools,
    vault,
    voice,
)
from assistant.checks.finding import Check, Finding, failure
from assistant.context import Context
from assistant.domain.errors import AssistantError

CHECKS: tuple[tuple[str, Check], ...] = (
    ("Settings", home.settings),
    ("Secrets", home.secrets),
    ("Ledger", home.ledger),
    ("Vault", vault.folder),
    ("Notes", vault.notes),
    ("Daemon", home.daemon),
    ("Service", service.unit),
    ("Model", models.each_model),
    ("Search", tools.web_search),
    ("MCP", tools.each_server),
    ("Shell", tools.shell),
    ("IMAP", mailbox.imap),
    ("SMTP", mailbox.smtp),
    ("Sender", mailbox.proof),
    ("Telegram", telegram.bot),
    ("Slack", slack.tokens),
    ("Feed", feed.feeds),
    ("History", history.check),
    ("Voice", voice.check),
    ("Newspaper", newspaper.check),
    ("Consoles", consoles.check),
    ("Node", sync.node),
    ("Sync", sync.login),
    ("Sync", sync.configuration),
)


def findings(context: Context) -> Iterator[tuple[str, Finding]]:
    """No check's failure, not even a bug in it, keeps the others from running."""
    for name, check in CHECKS:
        try:
            for finding in check(context):
                yield name, finding
        except AssistantError as error:
            yield name, failure(error)
        except Exception as error:
            yield name, failure(f"The check itself broke: {error!r}. Please report this.")
