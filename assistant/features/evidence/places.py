"""The places in one text that hold a value, however it is spelled there and in whatever unit."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from assistant.base.frozen import frozen
from assistant.base.patterns import regex
from assistant.features.evidence.amounts import (
    names_in,
    split_names_in,
    split_prices_in,
)
from assistant.features.evidence.anchors import (
    ROUGHLY,
    Anchors,
    code_pattern,
    company,
)
from assistant.features.evidence.claims import Claim
from assistant.features.evidence.passages import SMALL_WORDS, Cell, Layout, words_of
from assistant.features.evidence.quotations import Quoted, Wording
from assistant.features.evidence.reading import values_in, with_plain_spaces
from assistant.features.evidence.times import (
    bare_times_in,
)
from assistant.features.evidence.units import CURRENCY, HOUSE_NUMBER, PERCENT, Unit, units_in
from assistant.features.evidence.values import (
    Amount,
    Code,
    Date,
    Spelled,
    Time,
    Value,
)

_REACH = 24
"""How far from its digits the rest of a value is looked for."""
NEARBY = 200
"""How far from a place the words of its claim are looked for."""
_ADDRESS = regex(r"(?:://|www\.|\]\()[^\s\"|)]*\Z")
_LABEL = regex(r"(?:\A|\n|([^\n,{]*)[:=\[,]) *\"?\Z")
_FIELD_END = regex(r"\"? *(?:[,;}\]\n]|\Z)")
_NO_MEASURE = regex(
    r"(?i)(?<![a-z])(?:id|no|nr|zip|plz|qty)(?![a-z])|number|nummer|postcode|phone\b|telefon"
    r"|quantit|anzahl"
)
_CURRENCY_FIELD = regex(r"(?i)(?:currency|währung)\W{1,5}([A-Z]{3})\b")
_FIELD = regex(r'\d+(?:[.,]0+)?[ "*]*(?:[|\t;,\]}\n]|\Z)')
_NEXT_WORD = regex(r"[ -]?([^\W\d_]+)")
_GLUED = regex(r"(?<![\w.,])(\d++(?>[.,]\d++)?)([^\W\d_]++)(?!\w)")
"""A number with a unit that we do not know, as in "300nits"."""
_INCHES = regex(r'(?<![\w.,"“])(\d\d?(?:[.,]\d\d?)?)["”](?![,:;}\]])')
_PADDED_TIME = regex(r"(?<!\S)0\d[0-5]\d\s+[0-2]\d[0-5]\d(?!\S)")
"""Two columns of a timetable that writes no colons."""
_SLASHED_DATE = regex(r"(?<![\d/])(\d\d?)/(\d\d?)/\d\d")
_NOISE = Decimal("1e-12")
"""What dividing one unit's size by another may leave."""


@frozen
class Text:
    text: str
    title: str = ""
    is_calculation: bool = False
    """Then its numbers also back their roundings, with any unit."""


class Place(NamedTuple):
    start: int
    end: int
    cell: Cell | None = None
    is_exact: bool = True
    """Otherwise only one side names the unit."""


class Places:
    def __init__(self, source: Text) -> None:
        self.text = with_plain_spaces(source.text)
        # This is the one letter whose lower case is longer.
        self.lower = self.text.replace("İ", "i").lower()
        self.layout = Layout(self.text)
        self._source, self._wording = source, Wording(self.text)
        self._hits: dict[re.Pattern[str], list[int]] = {}
        self._read: dict[int, list[Spelled]] = {}

    def spans(self, anchors: Anchors, value: Value | Quoted) -> Iterator[tuple[int, int]]:
        """Where the value may stand. These have not been read yet."""
        if isinstance(value, Quoted):
            yield from filter(None, [self._wording.find(value)])
        elif isinstance(value, Code):
            yield from (found.span() for found in re.finditer(code_pattern(value), self.lower))
        elif self._source.is_calculation:
            yield from self._calculated
        else:
            is_near = company(value).search
            for anchor in anchors:
                if anchor not in self._hits:
                    self._hits[anchor] = [found.start() for found in anchor.finditer(self.lower)]
                for at in self._hits[anchor]:
                    nearby = max(0, at - _REACH), at + _REACH + 8
                    if is_near(self.lower, *nearby) or self._is_field(at):
                        yield at, at

    def at(self, claim: Claim, value: Value | Quoted, start: int, end: int) -> Iterator[Place]:
        """Reads one of the `spans`, and gives the places there that do hold the value."""
        if isinstance(value, Quoted):
            yield Place(start, end)
        elif isinstance(value, Code):
            yield Place(start, end, self.layout.cell_at(start))
        else:
            for spelled in self._candidates(claim, start, end):
                if self._is_same(claim, value, spelled):
                    cell = self.layout.cell_at(spelled.start)
                    named = [_unit_of(spelled.value), *units_in(cell.column if cell else "")]
                    yield Place(spelled.start, spelled.end, cell, _unit_of(value) in named)

    def _candidates(self, claim: Claim, at: int, end: int) -> Iterator[Spelled]:
        if self._source.is_calculation:
            yield self._calculated[at, end]
            return
        if at not in self._read:
            self._read[at] = self._values_at(at)
        yield from self._read[at]
        if inches := _INCHES.match(self.text, at):
            yield from (Spelled(*inches.span(), v.value) for v in values_in(f"{inches[1]} inch"))
        if claim.after and (digits := _GLUED.match(self.lower, at)) and digits[2] == claim.after:
            yield from (Spelled(*digits.span(1), each.value) for each in values_in(digits[1]))
        for name, parts in split_names_in(self.text, max(0, at - _REACH), at + 2 * _REACH):
            if name.is_brand or name.words in claim.names or name.words in self._names:
                yield from (part for part in parts if part.start <= at < part.end)

    @cached_property
    def _names(self) -> frozenset[str]:
        return names_in(f"{self._source.title}\n{self.text}")

    def _is_field(self, position: int) -> bool:
        before = self.text[max(0, position - 8) : position].rstrip(' "*-0')
        return before[-1:] in "|\t;,:=[\n" and bool(_FIELD.match(self.text, position))

    @cached_property
    def _calculated(self) -> dict[tuple[int, int], Spelled]:
        return {(each.start, each.end): each for each in values_in(self.text)}

    def _values_at(self, position: int) -> list[Spelled]:
        text = self.text
        if _ADDRESS.search(
            text,
            max(0, text.rfind(" ", max(0, position - 300), position), position - 300),
            position,
        ):
            return []
        start, end = max(0, position - _REACH), position + 2 * _REACH
        if cell := self.layout.cell_at(position):
            start, end = max(start, cell.start), min(end, cell.end)
        window = text[start:end]
        at = position - start
        prices = [found for found in split_prices_in(window) if found.start <= at < found.end]
        values = [found for found in values_in(window, at) if found.start <= at < found.end]
        values = [found for found in values if not prices or _unit_of(found.value)]
        if _PADDED_TIME.search(text, max(0, position - NEARBY), position + NEARBY):
            values += [found for found in bare_times_in(window) if found.start <= at < found.end]
        return [
            Spelled(start + v.start, start + v.end, self._settled(v.value)) for v in values + prices
        ]

    def _settled(self, value: Value) -> Value:
        """A text that has "18/01/2027" means January by "04/01/2027" too."""
        if isinstance(value, Date) and len(value.readings) == 2 and len(self._date_orders) == 1:
            return Date((value.readings[min(self._date_orders)],))
        return value

    @cached_property
    def _date_orders(self) -> set[int]:
        """Where the day stands in those dates that leave no doubt: first (0) or second (1)."""
        pairs = (map(int, found.groups()) for found in _SLASHED_DATE.finditer(self.text))
        return {place for pair in pairs for place, number in enumerate(pair) if number > 12}

    def _is_same(self, claim: Claim, value: Amount | Date | Time, spelled: Spelled) -> bool:
        match value, spelled.value:
            case Time(ours), Time(theirs):
                return not set(ours).isdisjoint(theirs)
            case Date(ours), Date(theirs):
                return any(
                    a.month == b.month
                    and a.day in (None, b.day)
                    and (a.year == b.year or (a.day and None in (a.year, b.year)))
                    for a in ours
                    for b in theirs
                )
            case Amount([number], None) as amount, Date(days):
                return any(number == (day.day if amount.is_ordinal else day.year) for day in days)
            case Amount() as ours, Amount() as theirs:
                return self._is_same_amount(claim, ours, theirs, spelled)
        return False

    def _is_same_amount(self, claim: Claim, ours: Amount, theirs: Amount, at: Spelled) -> bool:
        if ours.per and theirs.per and ours.per != theirs.per:
            return False
        if not ours.unit:
            if theirs.unit and (claim.counts or ours.is_ordinal or theirs.unit == HOUSE_NUMBER):
                return False
            factors = [Decimal(1)]
        elif units := [theirs.unit] if theirs.unit else self._implied_units(claim, ours.unit, at):
            factors = [u.size / ours.unit.size for u in units if u.measures_like(ours.unit)]
        else:
            return False
        is_calculated = self._source.is_calculation
        if is_calculated and ours.unit == PERCENT and not theirs.unit:
            factors.append(Decimal(100))
        # A statement lists what was spent as negative, and a shop its discounts.
        may_drop_sign = ours.unit and (ours.unit.is_money or ours.unit == PERCENT)
        numbers = [number * factor for number in theirs.readings for factor in factors]
        numbers += [-number for number in numbers if number < 0 and may_drop_sign]

        def leeway(wanted: Decimal) -> Decimal:
            if not (is_calculated or ours.is_rounded):
                return _NOISE
            rounding = _precision(wanted, claim.is_rough) / 2
            return rounding if is_calculated else min(rounding, abs(wanted) * ROUGHLY)

        return any(abs(n - wanted) <= leeway(wanted) for wanted in ours.readings for n in numbers)

    def _implied_units(self, claim: Claim, wanted: Unit, bare: Spelled) -> list[Unit]:
        """What a bare number may stand for. In data, that is what its label allows."""
        text, cell = self.text, self.layout.cell_at(bare.start)
        if self._source.is_calculation or wanted == HOUSE_NUMBER:
            return [wanted]
        if cell and text[cell.start : cell.end].strip(' "*') == text[bare.start : bare.end]:
            row = text[slice(*self.layout.passage(bare.start, bare.end, is_row=True))]
            label = cell.column
            named = [unit for word in re.findall(r"\b[A-Z]{3}\b", row) for unit in units_in(word)]
            named += [u for part in re.findall(r"\(([^()]{1,9})\)", row) for u in units_in(part)]
        elif (
            field := _LABEL.search(text, max(0, bare.start - 60), bare.start)
        ) and _FIELD_END.match(text, bare.end):
            label = field[1] or ""
            codes = _CURRENCY_FIELD.findall(text, max(0, bare.start - 120), bare.end + 120)
            named = [unit for code in codes for unit in units_in(code)]
        else:
            return self._units_left_out(claim, wanted, bare)
        if _NO_MEASURE.search(label):
            return []
        # "Rent per month" names no unit of the rent.
        label = re.split(r"/|\b(?:per|pro|je)\b|_per_", label)[0]
        return units_in(label) or [u for u in named if u.is_money == wanted.is_money] or [wanted]

    def _units_left_out(self, claim: Claim, wanted: Unit, bare: Spelled) -> list[Unit]:
        """People drop a unit that goes without saying, as in "the quote was 380".

        The number must count nothing else, and have decimals or a word in common with the claim.
        """
        text = self.text
        after = _NEXT_WORD.match(text, bare.end)
        before = text[max(0, bare.start - _REACH) : bare.start]
        if after and after[1].lower() not in SMALL_WORDS:
            return []
        if _NO_MEASURE.search(before) or before.endswith("#"):
            return []
        sentence = text[slice(*self.layout.sentence(bare.start, bare.end))]
        has_decimals = isinstance(bare.value, Amount) and all(n % 1 for n in bare.value.readings)
        is_shared = any(map(str.isalpha, claim.words & words_of(sentence)))
        if not (has_decimals or (is_shared and wanted.is_money)):
            return []
        currencies = [u for sign in re.findall(CURRENCY, sentence) for u in units_in(sign)]
        return currencies if currencies and wanted.is_money else [wanted]


def _unit_of(value: Value) -> Unit | None:
    return value.unit if isinstance(value, Amount) else None


def _precision(number: Decimal, is_rough: bool) -> Decimal:
    """The place of its last digit. That of "about 1,200" is 100."""
    return Decimal(1).scaleb(int((number.normalize() if is_rough else number).as_tuple().exponent))
