"""What the receiving server says about the sender.

Anybody can write an Authentication-Results header under any id. The server's own are known
only by their place: it adds them above everything that the sender wrote.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from mail.addresses import are_aligned, domain_of, fold
from mail.authres import Clause, Results, parse_results
from mail.headers import Field, Headers, split_mail
from mail.providers import OUTLOOK, Layout, provider_writing

_HEADER = "authentication-results"
_FAILING = ("fail", "reject", "quarantine")
_HOST = re.compile(r"[\w.-]{1,100}", re.ASCII)


@dataclass(frozen=True)
class Finding:
    """`is_damning` means that the server called the mail forged, not merely unproven.
    `is_relayed` means that it got the mail from somewhere other than the sender's domain."""

    is_proof: bool
    reason: str
    is_damning: bool = False
    is_relayed: bool = False


def server_finding(headers: Headers, authserv_id: str, domain: str) -> Finding:
    provider, pin = provider_writing(authserv_id), _pin(authserv_id)
    layout = provider.layout if provider else "one header"
    verdicts = _verdicts(headers)
    pinned = {at: each for at, each in verdicts.items() if _pin(each.authserv_id) == pin}
    block = [pinned[at] for at in _block(headers, [*pinned], layout)]
    if not block or (pin == OUTLOOK and not _is_outlooks(headers, min(pinned))):
        return Finding(False, f"it carries no verdict from {authserv_id}")
    dmarc = {clause.result for clause in _clauses(block, "dmarc")}
    if len(dmarc) > 1:
        return Finding(False, f"it carries conflicting DMARC verdicts from {authserv_id}", True)
    # Anywhere, since a server that adds its verdict at the bottom leaves a forged one on top.
    if _fails(pinned.values()):
        return Finding(False, f"{authserv_id} found that it fails DMARC for {domain}", True)
    top = len(headers.fields) if layout == "shuffled headers" else min(pinned)
    if failure := failure_among(headers.fields[:top]):
        return Finding(False, failure, True)
    for at, results in verdicts.items():
        if at < min(pinned) and _casts_doubt(results, pin, domain):
            doubter = _name(results)
            return Finding(False, f"{doubter}, above {authserv_id}, did not confirm its sender")
    for clause in _believed(block, layout, domain):
        if _vouches(clause, domain):
            spf = _clauses(block, "spf")
            is_relayed = bool(spf) and not any(_came_from(each, domain) for each in spf)
            reason = f"{authserv_id} confirmed {domain} by {clause.method.upper()}"
            return Finding(True, reason, is_relayed=is_relayed)
    return Finding(False, f"{authserv_id} did not confirm that it came from {domain}")


def failure_among(fields: Iterable[Field]) -> str:
    """Who says that the mail fails DMARC, if anybody does.

    Any name will do, and an ARC or renamed header too: no forger gains by writing a failure.
    """
    for field in fields:
        if _HEADER in field.name and _fails([results := parse_results(field.value)]):
            name = _name(results) if field.name == _HEADER else "a server"
            return f"{name} found that it fails DMARC"
    return ""


def learn_authserv_id(raw: bytes) -> str | None:
    """The id to pin, from a mail that the owner is known to have just sent to this account.

    None if the topmost verdict does not confirm its sender: pinning that id would prove nothing.
    """
    headers, _ = split_mail(raw)
    senders, verdicts = headers.addresses("from"), headers.all(_HEADER)
    if len(senders) != 1 or not verdicts:
        return None
    pin = _pin(parse_results(verdicts[0]).authserv_id)
    finding = server_finding(headers, pin, domain_of(senders[0].address))
    return pin if pin and finding.is_proof else None


def _pin(authserv_id: str) -> str:
    """One name for all the hosts of a provider."""
    provider = provider_writing(authserv_id)
    return provider.authserv_id if provider else fold(authserv_id)


def _name(results: Results) -> str:
    """Fit to show, though a stranger may have written it."""
    return results.authserv_id if _HOST.fullmatch(results.authserv_id) else "a server"


def _verdicts(headers: Headers) -> dict[int, Results]:
    """By their place among the headers."""
    fields = enumerate(headers.fields)
    return {at: parse_results(field.value) for at, field in fields if field.name == _HEADER}


def _block(headers: Headers, places: list[int], layout: Layout) -> list[int]:
    """The topmost of these places, and those that follow it before a Received line."""
    if not places or layout == "shuffled headers":
        return places
    below = range(places[0], len(headers.fields))
    end = next((at for at in below if headers.fields[at].name == "received"), below.stop)
    return [at for at in places if at < end]


def _is_outlooks(headers: Headers, at: int) -> bool:
    """With no id to go by, only the very first header counts, above the line of entry."""
    names = [field.name for field in headers.fields]
    return names.index(_HEADER) == at and ("received" in names[at:] or "received" not in names)


def _casts_doubt(results: Results, pin: str, domain: str) -> bool:
    """Whether a header above the pinned one may be the server's true verdict, under another of
    its names. One that checked something else, as a virus filter does, is not."""
    if any(_vouches(clause, domain) for clause in results.clauses):
        return False
    is_sibling = results.authserv_id.split(".")[-2:] == pin.split(".")[-2:]
    checks = _clauses([results], "dmarc", "dkim", "spf")
    if not checks:
        return is_sibling or not results.clauses
    return not all(_came_from(clause, domain) for clause in checks)


def _clauses(block: Iterable[Results], *methods: str) -> list[Clause]:
    return [clause for results in block for clause in results.clauses if clause.method in methods]


def _fails(block: Iterable[Results]) -> bool:
    return any(clause.result in _FAILING for clause in _clauses(block, "dmarc"))


def _came_from(clause: Clause, domain: str) -> bool:
    envelope = domain_of(clause.properties.get("smtp.mailfrom", domain))
    return (clause.method, clause.result) == ("spf", "pass") and are_aligned(envelope, domain)


def _believed(block: list[Results], layout: Layout, domain: str) -> list[Clause]:
    if layout == "one header":
        return list(block[0].clauses)
    believed: list[Clause] = []
    if layout == "several headers":  # The first header to speak of a method has the last word.
        for results in block:
            spoken = {clause.method for clause in believed}
            believed += [clause for clause in results.clauses if clause.method not in spoken]
        return believed if all(results.clauses for results in block) else []
    for method in ("dmarc", "dkim"):  # Order tells nothing, so all must agree.
        clauses = _clauses(block, method)
        if all(_vouches(clause, domain) for clause in clauses):
            believed += clauses
    return believed


def _vouches(clause: Clause, domain: str) -> bool:
    if clause.result != "pass":
        return False
    if clause.method == "dmarc":
        return domain_of(clause.properties.get("header.from", "")) == domain
    # Gmail names only the signing identity, whose domain lies within the signer's.
    signer = clause.properties.get("header.d", domain_of(clause.properties.get("header.i", "")))
    return clause.method == "dkim" and are_aligned(signer, domain)
