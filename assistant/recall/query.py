"""From a question in any punctuation to stems, and from stems to an FTS5 expression."""

from collections.abc import Iterable

from assistant.recall.words import stem, words

MAX_TERMS = 24


def word_set(text: str) -> frozenset[str]:
    return frozenset(words(text))


_ENGLISH = word_set("""
    a about after again all also am an and any anything are as at be because been before being but
    by can could did didn do does doesn don e for from get got had has have he her here him his how
    i if in into is isn it its just ll m many me might much must my near no not of on or our please
    re s shall she should so some something t than that the their them then there these they this
    those to too up us ve very was we were what when where which while who whom whose why will with
    would you your
""")
_GERMAN = word_set("""
    aber alle als auch auf aus bei beim bis bitte da dann darf das dass dein deine dem denn der des
    dich dies diese diesem diesen dieser dieses dir doch du ein eine einem einen einer eines er es
    etwas für fuer gibt habe haben hast hatte hatten ich ihr ihre im ins ist kann kannst können mal
    mein meine meinem meinen meiner meines mich mir mit muss müssen nach nicht noch nochmal nur ob
    oder oft schon sein seine sich sie sind soll sollte über ueber um und uns unser unsere unserem
    unseren unserer viel viele vom von vor wann waren warum welche welchem welchen welcher welches
    wem wen wenn wer werden wie wieso wir wird wo wurde wurden zu zum zur
""")
# In an English question these say something: "when is the bin emptied?"
_ALSO_ENGLISH = word_set("bin den die hat man war")


def telling_words(text: str) -> list[str]:
    """Without the words that every text has."""
    found = words(text)
    stop = _ENGLISH | _GERMAN | (frozenset() if _GERMAN.isdisjoint(found) else _ALSO_ENGLISH)
    return [word for word in found if word not in stop]


def terms(question: str) -> list[str]:
    """Each stem once, in order. A question of nothing but stop words keeps them."""
    found = map(stem, telling_words(question) or words(question))
    return list(dict.fromkeys(filter(None, found)))[:MAX_TERMS]


def any_of(stems: Iterable[str]) -> str:
    """Stems hold no quotes, and quoted they are no operators. There must be at least one."""
    return "{title body}: (" + " OR ".join(f'"{each}"' for each in stems) + ")"
