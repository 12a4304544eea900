"""The passage of a text that shows why it was found."""

import re
from collections.abc import Sequence

from assistant.domain.wording import shorten
from assistant.recall.ranking import Term
from assistant.recall.words import stems
from assistant.vault.inert import readable

WIDTH = 200

_PASSAGE = re.compile(rf"\S[^\n]{{0,{WIDTH - 1}}}(?!\S)|\S{{1,{WIDTH}}}")
_MARKUP = re.compile(r"^(?:[#>*+-]+ |\[.\] )+| \^[\w-]+$")


def snippet(text: str, terms: Sequence[Term]) -> str:
    """The line, or piece of a line, with most of the terms. Failing that, the first."""

    def worth(passage: str) -> float:
        held = set(stems(passage))
        found = (
            t.rarity * max(map(t.forms.__getitem__, held & t.forms.keys()), default=0)
            for t in terms
        )
        return sum(found) * (0.5 if passage.startswith("#") else 1)

    best = max(_PASSAGE.findall(text), key=worth, default="")
    return shorten(_MARKUP.sub("", readable(best).strip()), WIDTH)
