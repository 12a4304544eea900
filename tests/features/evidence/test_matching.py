"""Claims are found in other spellings, and not where a value only looks the same."""

import random
from datetime import date, timedelta

import pytest

from assistant.features.evidence.claims import claims_in
from assistant.features.evidence.matching import Index
from assistant.features.evidence.passages import LONGEST
from assistant.features.evidence.places import Text

TODAY = date(2027, 1, 12)


def spellings(answer, ids=()):
    return [claim.spelling for claim in claims_in(answer, today=TODAY, ids=ids)]


def unfound(answer, *sources, is_calculation=False):
    index = Index(Text(source, is_calculation=is_calculation) for source in sources)
    claims = claims_in(answer, today=TODAY)
    assert claims
    return [claim.spelling for claim in claims if not index.find(claim)]


def passage(answer, *sources):
    match = Index(map(Text, sources)).find(claims_in(answer, today=TODAY)[-1])
    return sources[match.source][match.start : match.end]


SAME = [
    "1.299,00 €;€1,299;EUR 1299;EUR1299;1 299 €;1\u202f299,00\xa0€;1'299 euros;1.299,- Euro",
    "3 March;March 3rd;3. März;03.03.2027;2027-03-03;Mar. 3, 2027;the third of March;3/3/27",
    "twelve;zwölf;12;Twelve",
    "twenty-five days;25 Tage;fünfundzwanzig Tagen;25-day;25 working days",
    "three hundred and fifty euros;350 €;dreihundertfünfzig Euro",
    "1.2 million;1,2 Mio.;1,200,000;1.200.000;1.2M",
    "€2 million;two million euros;2 Mio. €;€2m;2.000.000 EUR",
    "15 %;15%;15 percent;15 per cent;fünfzehn Prozent;15.0%",
    "2 pm;14:00;14 Uhr;2:00 PM;2 p.m.;14.00 Uhr",
    "noon;12:00;12 pm",
    "1.7 l;1,7 Liter;1.7L;1.7-litre;1700 ml",
    "32 ct/kWh;0,32 € pro kWh;32 cents per kWh",
    "24 months;two years;2 Jahre;24-monatige",
    "one month;einen Monat;1 month",
    "10–15 €;€10-15;10 to 15 euros;between 10 and 15 EUR;€10 to €15;10 bis 15 Euro",
    "3–5 March;March 3–5, 2027;3. bis 5. März;03.03.2027 - 05.03.2027",
    "9–17 Uhr;9am-5pm;09:00-17:00;9 to 5 pm",
    "2–4 pm;14:00 to 16:00",
    "1–2 million;1,000,000 to 2,000,000",
    "-5 °C;−5°C;minus 5 degrees;minus 5 Grad",
    "-€20;€-20;-20,00 €",
    "30x40 cm;30 x 40 cm;30 cm × 40 cm",
    "INV-2027-0042;inv 2027 0042;INV/2027/0042",
    "+49 30 1234567;+49 (0)30 123 45 67",
    "DE89 3704 0044 0532 0130 00;DE89370400440532013000",
    "72 m²;72 qm;72 square metres",
    "1½ tsp;1.5 teaspoons;1 1/2 tsp;1,5 TL;1 ½ TL",
    "⅓ cup;1/3 cup",
    "180°C;180C;180 Grad",
    "21 °C;21C",
    "1 May 2026;the 1st day of May 2026",
]


@pytest.mark.parametrize("group", SAME)
def test_each_spelling_is_found_in_each_other(group):
    group = group.split(";")
    claimed = [spelling for spelling in group if not spelling.startswith("inv ")]
    pairs = [(a, b) for a in claimed for b in group]
    assert [(a, b) for a, b in pairs if unfound(f"Offer: {a} here", f"Our offer is {b} now.")] == []


@pytest.mark.parametrize(
    ("answer", "source"),
    [
        *[("€49.99", s) for s in ("€49\n.99", "49,\n99\n€", "€ 49 99", "49€99", "49 , 99 €")],
        ("84.8 cm", "84.8 x 59.8 x 59 cm"),
        ("14 Zoll", 'Display: 14" WUXGA'),
        ("300 nits", "IPS, 300nits"),
        ("50 MP", "50MP"),
        ("8 %", "8 v. H. der Miete"),
        ("6:15 and 6:55 pm", "Market 0615 0645 then until 1855"),
        ("3 bananas", "2 eggs, 3 very ripe bananas"),
        ("more on the RJ 69", "RJ 69"),
        ("€29.90 from platform 14", "| Gleis | Preis |\n| 14 | 29,90 € |"),
        ("€49.99", "name,price,stock\nKettle,49.99,120"),
        ("€49", "name,costs,stock\nKettle,49,120\nPan,12,300"),
        ("€49.99", '{"price": "49.99", "priceCurrency": "EUR"}'),
        ("1.2 kg", "| Model | Weight (kg) |\n|---|---|\n| Aro | 1,2 |"),
        ("€45.10", "Datum;Betrag\n03.01.2027;-45,10"),
        ("3 April", "Due 03/04/2027"),
        ("4 March", "Due 03/04/2027"),
        ("3 April", "Fällig am 3.4. um acht"),
        ("14:30 on 3 March", "start: 2027-03-03T14:30:00+01:00"),
        ("€1.799", "Diesel 1,799 €"),
        ("March 2027", "Ends 31.03.2027"),
        ("2019", "Built on 2019-05-01"),
        ("4.5/5", "Rated 4,5 stars"),
        ("48213", "Order #48213"),
        ("44710923", "Kundennummer 4471 0923"),
        ("£14.50", "Breakfast is £14.50pp."),
        ("€61.50", "Insurance, currently 61.50/month"),
        ("€380, as quoted", "Brakes €412 (quoted was 380)"),
        ("€1,23,456", "123456 €"),
        ("€799", "iPhone 15 799 €"),
        ("€15,799", "Golf 15 799 €"),
        ("€649 for the Pixel 9", "Pixel 9 649 €"),
        ("€649", "Pixel 9 649 €\nThe Pixel 9 is black."),
        ("this: Pixel 9 649 €", "Pixel 9: 649 €"),
        ("“no refunds … after THIRTY days”", "There are no re-\nfunds at all after\nthirty days."),
        ('"we don\'t ship abroad"', "We don’t [ship](https://a.example/s) **abroad**."),
        ("\n> große Kündigungsfrist", "GROSSE Kündi\xadgungsfrist"),
    ],
)
def test_found(answer, source):
    assert unfound(f"It costs {answer}", source) == []


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        *[("€29", s) for s in ("€1,299", "€29.99", "€129", "€0.29", "$29", "29 kg", "29 people")],
        *[
            ("29", s)
            for s in (
                "29 March",
                "2027-03-29",
                "+49 30 29 44 55",
                "29 Acacia Road",
                "Hauptstraße 29",
                "10:29",
                "https://a.example/29",
                "AB-29",
                "1.29.4",
            )
        ],
        ("€299", "1 299 €"),
        ("€299", "Miete 1 299 €"),
        ("$380", "€412 (it was 380)"),
        ("€380", "for order no. 380, as of"),
        ("€380", "for 380 guests"),
        ("€1.20", "€1,200"),
        ("€12 a month", "€12 per year"),
        ("12 guests", "12 months"),
        ("4 bedrooms", "3 bedrooms and 4 windows"),
        ("5 °C", "-5 °C"),
        ("-€5", "€5"),
        ("3 March 2027", "3 March 2026"),
        ("4 March", "03.04.2027"),
        ("2 pm", "02:00"),
        ("10–16 €", "10–15 €"),
        ("€49.99", "\n| Model | Price (USD) |\n|---|---|\n| Aro | 49.99 |\n"),
        ("€49.99", '{"price": 49.99, "currency": "USD"}'),
        ("INV-2027-004", "INV-2027-0042"),
        ("€50", "€49.99"),
        ("¾ cup", "1/2 cup"),
        ("180°F", "180C"),
        ("300 nits", "300dpi"),
        ("18:55", "built in 1855"),
        ("1 April", "of 04/01/2027, due 18/01/2027"),
        ("4 January", "of 04/01/2027, due 04/18/2027"),
        ("“possible to cancel”", "impossible to cancel"),
        ("“a fee of 15”", "a fee of 1.5"),
    ],
)
def test_not_found(claim, source):
    assert len(unfound(f"The offer is {claim}", f"The offer is {source} now")) == 1


@pytest.mark.parametrize(
    ("claim", "source", "is_found"),
    [
        ("about €50", "€49.99", True),
        ("nearly €1,300", "1.289,00 €", True),
        ("roughly 2 kg", "1.96 kg", True),
        ("around €100", "€97", True),
        ("about €50", "€46", False),
        ("about €52", "€49.99", False),
        ("about €50", "$49.99", False),
        ("about €50", "sold out. Socks are €49.99", False),
    ],
)
def test_a_figure_that_is_called_rough_may_be_a_close_rounding(claim, source, is_found):
    assert (not unfound(f"The kettle is {claim}.", f"The kettle is {source}.")) == is_found


def test_an_exact_figure_is_quoted_before_one_that_rounds_to_it():
    assert passage("The kettle is about €50", "The kettle is €49.99.", "It is €50.") == "It is €50."


def test_what_a_model_worked_out_in_its_head_is_in_no_source():
    answer = "Aro (€39) is €10 cheaper than Bel (€49), and both are about €88."
    assert unfound(answer, "Aro is €39.", "Bel is €49.") == ["€10", "€88"]


def test_a_calculation_backs_its_rounding_to_the_precision_of_the_answer():
    answer = "€1,234.57, 1,235 kg, about €1,200, 1.2k and 15.3%, not €1,234.56, €1,200 or 16%."
    missed = unfound(answer, "1234.5678\n0.15312", is_calculation=True)
    assert missed == ["€1,234.56", "€1,200", "16%"]


@pytest.mark.parametrize(
    "answer",
    [
        "1. Call\n2) Write\n   10. Wait\n\n## 2. Next\n### 2.1 Then\n**3. Last**",
        "| # | Name |\n|---|---|\n| 1 | Aro |\n| 2 | Bel |",
        "As said[^1] and [2], see k723 or k7mq. ^va-k7mq-1",
        "Today is 12 January 2027 (2027-01-12), early in 2027.",
        "[Top 100 kettles](https://a.example/12?p=3), www.a.example/5, jo1984@a.example",
        "[[Budget 2026]], Bills/2026-03.pdf, `x = 500` and\n```\n42\n```",
        "One of them is the first, and one day a “smart” one. Ein Kessel hat eine Taste.",
        "A 3-step plan follows.\n- Call\n- Write\n- Wait",
        "I compared three shops. The two cheapest have hundreds of mp3 files on CO2, 24/7.",
        "Step 2 is on page 14.",
        "Here is a draft:\n\n> Dear landlord, the tap drips.",
    ],
)
def test_no_claims(answer):
    assert spellings(answer, ids=["k723"]) == []


def test_claims_are_spelled_as_the_answer_has_them():
    answer = "- **€49.99**, _1.7 l_ and 10–15 days\n\n| a | 3 March |\n\nIt says “only 2 left”."
    assert spellings(answer) == ["€49.99", "1.7 l", "10–15 days", "3 March", "“only 2 left”"]


def test_a_price_in_a_link_ends_after_the_link():
    answer = "See [€49 at Aro](https://a.example/1) now"
    [claim] = claims_in(answer, today=TODAY)
    assert (claim.spelling, answer[claim.end :]) == ("€49", " now")


def test_the_place_whose_words_fit_best_is_chosen():
    shops = "Shipping is free from €49. The Aro kettle costs €49. Bye.", "The Bel toaster is €49."
    assert passage("Aro's kettle: €49", *shops) == "The Aro kettle costs €49."
    assert passage("| Bel toaster | €49 |", *shops) == "The Bel toaster is €49."


def test_a_passage_that_names_the_product_beats_one_that_is_only_under_its_title():
    page = Text(
        "Colours may differ from the picture.\n€15.99\nThe Aro socks are €15.99.", "Aro socks"
    )
    match = Index([page]).find(claims_in("Aro socks: €15.99", today=TODAY)[0])
    assert page.text[match.start : match.end] == "The Aro socks are €15.99."


def test_a_range_is_quoted_where_both_of_its_ends_stand():
    text = "Pay within 2 days. Returns take 5 days. Post needs 2 to 5 days."
    assert passage("Wait 2–5 days", text) == "Post needs 2 to 5 days."


def test_the_right_row_is_chosen_among_hundreds_with_the_same_value():
    rows = ["Item,Price", *["Spoon,49.50"] * 400, "Kettle,49.50", *["Fork,49.50"] * 400]
    assert passage("The kettle is €49.50", "\n".join(rows)) == "Kettle,49.50"


@pytest.mark.parametrize("words", ["no refunds after thirty days", "возврат денег невозможен"])
def test_a_quotation_is_found_wherever_it_stands_in_a_long_text(words):
    for length in range(190, 210):
        text = f"{'Yes. ' * length}Sadly {words}. {'More. ' * 400}"
        assert passage(f"It says “{words}”", text) == f"Sadly {words}."


def test_a_passage_is_a_whole_sentence_or_row():
    sentence = "Ab 3. März zahlen Sie für Ihre Wohnung ca. 49 € inkl. MwSt. und\nnicht mehr."
    assert passage("49 €", f"Guten Tag! {sentence} Danke.") == sentence
    table = "| Model | Price |\n|---|---|\n| Aro. Steel | 49.50 |\n| Bel | 12 |"
    match = Index([Text(table)]).find(claims_in("€49.50", today=TODAY)[0])
    assert table[match.start : match.end] == "| Aro. Steel | 49.50 |"
    assert match.heading == "| Model | Price |"


def test_a_long_sentence_is_cut_at_word_ends():
    cut = passage("€49", "lengthy " * 500 + "€49" + " lengthy" * 500)
    assert LONGEST - 20 < len(cut) <= LONGEST
    assert set(cut.split()) == {"lengthy", "€49"}


def test_any_price_or_day_is_found_in_any_spelling_and_its_neighbour_is_not():
    chance = random.Random(18)

    def price(cents):
        group, point = chance.choice([",.", ".,", " ,", "'.", ("", "."), ("", ",")])
        number = f"{cents // 100:,}".replace(",", group) + f"{point}{cents % 100:02}"
        return chance.choice(["€{}", "{} €", "EUR {}", "{} euros"]).format(number)

    def day(number):
        forms = ["%-d %B %Y", "%b %-d, %Y", "%d.%m.%Y", "%-d.%-m.%y", "%F"]
        return (date(2027, 2, 1) + timedelta(number)).strftime(chance.choice(forms))

    for _ in range(80):
        cents = chance.randrange(10 ** chance.randint(1, 9))
        for spell, number in (price, cents), (day, chance.randrange(3000)):
            source = f"It is {spell(number)}, they say."
            assert not unfound(f"So {spell(number)}.", source), source
            assert unfound(f"So {spell(number + 1)}.", source), source


def test_any_text_gives_ordered_claims_and_bounded_passages():
    chance = random.Random(18)
    pieces = [*'0123456789.,:-–/|\n "“”€%*[]()>x²İ٣', " ", "March", "two", " pm", "kg", "9" * 45]
    for _ in range(120):
        text = "".join(chance.choices(pieces, k=chance.randrange(60)))
        index, end = Index([Text(text), Text(text, is_calculation=True)]), 0
        for claim in claims_in(text, today=TODAY):
            assert end <= claim.start < claim.end <= len(text), text
            end = claim.end
            if match := index.find(claim):
                assert 0 < match.end - match.start <= LONGEST, text
