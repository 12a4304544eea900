"""The "Hi," that opens a mail without being part of what it asks."""

import re

# "Dear Ms Lang," stays: it opens a letter that the sender wants something done with.
_GREETING = re.compile(
    r"""(?: hi|hey|hello|dear|good\ (?:morning|afternoon|evening)
          | hallo|moin|servus|liebe[rs]?(?=\ )|guten\ (?:morgen|tag|abend) )
        (?:,?\ (?:there|du|bot|(?:my\ |mein\ |lieber\ |vault\ )?assist[ae]nt(?:in)?))?
        (?:[,!.:]?[ \t]*+\n\s*+|[,!][ \t]++)(?=\S)""",
    re.IGNORECASE | re.VERBOSE,
)


def split_greeting(words: str) -> tuple[str, str]:
    """The greeting, and the words after it. A greeting with nothing after it is the words."""
    found = _GREETING.match(words)
    return (found[0].strip(), words[found.end() :]) if found else ("", words)
