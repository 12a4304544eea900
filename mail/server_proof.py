"""What the receiving server says about the sender.

Anybody can write an Authentication-Results header under any id. The server's own are known
only by their place: it adds them above everything that the sender wrote.
"""

from dataclasses import dataclass

from mail.addresses import are_aligned, domain_of, fold
from mail.authres import Clause, Results, parse_results
from mail.headers import Headers, split_mail
from mail.providers import OUTLOOK, Layout, provider_writing

_HEADER = "authentication-results"


@dataclass(frozen=True)
class Finding:
    """`is_damning` means that the server called the mail forged, not merely unproven."""

    is_proof: bool
    reason: str
    is_damning: bool = False


def server_finding(headers: Headers, authserv_id: str, domain: str) -> Finding:
    provider = provider_writing(authserv_id)
    layout = provider.layout if provider else "one header"
    block = _block(headers, _pin(authserv_id), layout)
    if not block:
        return Finding(False, f"it carries no verdict from {authserv_id}")
    dmarc = {each.result for results in block for each in results.clauses if each.method == "dmarc"}
    if len(dmarc) > 1:
        return Finding(False, f"it carries conflicting DMARC verdicts from {authserv_id}", True)
    if dmarc == {"fail"}:
        return Finding(False, f"{authserv_id} found that it fails DMARC for {domain}", True)
    for clause in _believed(block, layout, domain):
        if _vouches(clause, domain):
            return Finding(True, f"{authserv_id} confirmed {domain} by {clause.method.upper()}")
    return Finding(False, f"{authserv_id} did not confirm that it came from {domain}")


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


def _block(headers: Headers, pin: str, layout: Layout) -> list[Results]:
    """The topmost header under this id, and those that follow it before a Received line."""
    if pin == OUTLOOK:
        return _outlook_block(headers)
    block: list[Results] = []
    for field in headers.fields:
        if field.name == "received" and block and layout != "shuffled headers":
            break
        if (
            field.name == _HEADER
            and _pin((results := parse_results(field.value)).authserv_id) == pin
        ):
            block.append(results)
    return block


def _outlook_block(headers: Headers) -> list[Results]:
    """With no id to go by, only the very first header counts, above the line of entry."""
    trace = [field for field in headers.fields if field.name in (_HEADER, "received")]
    names = [field.name for field in trace]
    if _HEADER not in names:
        return []
    at = names.index(_HEADER)
    results = parse_results(trace[at].value)
    is_above_entry = "received" in names[at:] or "received" not in names
    return [results] if results.authserv_id == OUTLOOK and is_above_entry else []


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
        clauses = [each for results in block for each in results.clauses if each.method == method]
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
