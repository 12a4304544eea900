"""Verbs whose object has no date of its own, so that a date after it says when to do the thing.

"Wash the car on Sunday" has one reading, and "promote the sale on Sunday" has two. A verb that is
missing here costs little: its to-do keeps the words of its date.
"""

from assistant.dates.cues import words

_ENGLISH = """
    add air answer apply archive ask assemble attend back backup bake bath bathe bleed bring brush
    build buy call carry catch change charge chase chop clean clear climb close collect come
    complete contact cook copy cut cycle declutter defrost deliver deposit descale dig do donate
    download draft drain drink drive drop dry dust eat edit email empty exercise feed fertilise
    fertilize fetch file fill finish fit fix floss fly fold follow freeze get give go grab grease
    hand hang harvest have help hoover inflate install iron jog journal leave lend load lock log
    mail make measure meditate meet mend message mop mow oil open order pack paint pay phone pick
    ping plant play polish post practice practise pray prepare print prune pump put rake read reboot
    recharge recycle refill renew repair replace reply repot reset restart restock return review
    revise ring rinse rotate run sand save scan scrub sell send service sew sharpen shave ship shop
    shovel shred sign sow start stretch study submit sweep swim sync take talk test text thank thaw
    throw tidy top train transfer trim turn unload unpack update upload vacuum visit vote walk wash
    water wax weed weigh wind wipe withdraw work wrap write
"""
_GERMAN = """
    abgeben abheben abholen ablesen abschicken abtauen aktualisieren anrufen antworten aufladen
    aufraeumen ausdrucken ausfuellen backen beantworten besorgen bestellen besuchen bezahlen bringen
    buegeln drucken duengen einkaufen einnehmen einreichen einwerfen entkalken entsorgen erledigen
    erneuern fahren fuettern gehen giessen holen kaufen kochen laden laufen leeren lernen lesen
    lueften machen maehen mitbringen mitnehmen nehmen packen putzen rausbringen rausstellen reinigen
    reparieren saugen schicken schneiden schreiben senden sichern sortieren spielen staubsaugen
    streichen tanken treffen ueben ueberweisen unterschreiben verlaengern vorbereiten waschen
    wechseln wegbringen wischen zahlen zurueckbringen zurueckgeben zurueckrufen
"""

GERMAN_ERRANDS = words(_GERMAN)
ERRANDS = GERMAN_ERRANDS | words(_ENGLISH)
