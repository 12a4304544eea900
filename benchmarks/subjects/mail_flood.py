"""What a heap of waiting mail costs: CPU and bytes, at two sizes.

That many mails with one `todo:` each wait in the mailbox. CPU and bytes are those of `run --once`
and its children, until all are to-dos and an hour's 60 answers are sent. The 5,000 are held first,
and approved. The target is 13 times the cost of 500.
"""

from assistant.base.home import Home
from benchmarks.figure import Figure
from benchmarks.lab import Lab
from benchmarks.probes import spent_on
from tests.rig.mail_servers import owner_mail

FEW, MANY = 500, 5_000
# Ten times the work, with room for noise.
MOST_TIMES_FEW = 13


def measure(lab: Lab) -> list[Figure]:
    (few_cpu, few_bytes), (cpu, written) = _cost(lab, FEW), _cost(lab, MANY)
    return [
        Figure(f"{FEW} mails to to-dos, CPU", few_cpu, "s"),
        Figure(f"{MANY:,} mails, CPU", cpu, "s", at_most=round(few_cpu * MOST_TIMES_FEW, 1)),
        Figure(f"{FEW} mails, written to disk", few_bytes, "MiB"),
        Figure(
            f"{MANY:,} mails, written", written, "MiB", at_most=round(few_bytes * MOST_TIMES_FEW)
        ),
    ]


def _cost(lab: Lab, count: int) -> list[float]:
    """Of the commands and their children, until all are to-dos and an hour's answers are sent."""
    owner, (imap, smtp) = lab.owner(), lab.mail_servers()
    owner.use_mail(imap, smtp)
    model = owner_mail("todo: water plant NUMBER", message_id="<NUMBER@example.org>")
    mails = [model.replace(b"NUMBER", b"%d" % number) for number in range(count)]
    with imap.client() as client:
        for start in range(0, count, 250):
            client.multiappend("INBOX", mails[start : start + 250])
    with spent_on(Home(owner.home).ledger) as spent:
        owner.run_once()
        if not owner.todos():  # a flood waits for approval
            first = owner.read("Assistant/Status.md").partition("“approve ")[2].partition("”")[0]
            owner.ask(f"approve {first}")
            owner.run_once()
    if len(owner.todos()) != count:
        raise RuntimeError(f"{count} mails gave {len(owner.todos())} to-dos.")
    return spent
