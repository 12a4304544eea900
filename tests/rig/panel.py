"""Scripts for the seats of a review."""

import json
import re

from tests.rig.model import say

INSTRUCTIONS = "Assistant/Instructions.md"
RULE = "- Keep reports under 200 words."


def answer(**fields):
    return say(f"```json\n{json.dumps(fields)}\n```")


def proposing(change, note=INSTRUCTIONS, **more):
    return answer(proposal={"note": note, "change": change, "reason": "It would help.", **more})


def accepting(model, change="Shorten reports.", note=INSTRUCTIONS, **edit):
    """Every analyst proposes the change, every voter accepts it, and the applier makes it."""
    model.on("You are the analyst", proposing(change, note))
    model.on("You merge", answer())
    model.on("You are the voter", answer(accept=True))
    model.on("You are the applier", answer(edit={"note": note, "new": RULE} | edit))


def seats_asked(model):
    seats = (re.match(r"You (?:are the )?(?:\w+ (?:for|on) )?(\w+)", c.words) for c in model.calls)
    return [seat[1] for seat in seats if seat]
