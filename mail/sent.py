"""The copy of an outgoing mail in the account's Sent folder."""

from mail.account import Account
from mail.headers import split_mail
from mail.imap_login import connect, hang_up, translated


def keep_sent(account: Account, raw: bytes) -> bool:
    """File a copy, unless the provider has filed that Message-ID itself. True if one was filed.

    It opens a connection of its own, so a `Mailbox` may be waiting meanwhile.
    """
    message_ids = split_mail(raw)[0].ids("message-id")
    client = connect(account)
    try:
        with translated(account.imap, "keep a copy in Sent"):
            folder = client.find_special_folder(b"\\Sent")
            if folder is None:
                client.create_folder(folder := "Sent")
            client.select_folder(folder, readonly=True)
            if message_ids and client.search(["HEADER", "Message-ID", message_ids[0]]):
                return False
            client.append(folder, raw, flags=[b"\\Seen"])
            return True
    finally:
        hang_up(client)
