"""Transcribing a request's recordings. One that cannot be heard fails the whole request."""

from pathlib import Path

from assistant.config.voice import Voice
from assistant.domain.errors import Unavailable
from assistant.domain.outcome import Outcome, Setback
from assistant.domain.recordings import IN_VAULT, Heard
from assistant.domain.request import Matter
from assistant.domain.wording import shorten
from assistant.extras.voice import endpoint, local
from assistant.extras.voice.audio import (
    Audio,
    BadRecording,
    Speech,
    check_length,
    inspect,
    words_of,
)
from assistant.extras.voice.effects import Transcribe
from assistant.extras.voice.errors import NotSetUp
from assistant.ledger.spend import Charge
from assistant.vault.privacy import is_private
from assistant.worker.folder import RunFolder
from assistant.worker.money.purse import Purse
from assistant.worker.run import Run
from assistant.worker.trouble import Trouble

MAX_RECORDINGS = 10


async def do(run: Run, chore: Transcribe, _folder: RunFolder) -> Outcome | Setback:
    voice = run.settings.voice
    assert voice
    if len(chore.recordings) > MAX_RECORDINGS:
        return Outcome(failure=f"It has more than {MAX_RECORDINGS} recordings. Send fewer at once.")
    heard = []
    try:
        for recording in chore.recordings:
            heard.append(await _hear(run, voice, recording))
    except BadRecording as error:
        return Outcome(failure=f"The recording “{shorten(recording.name, 80)}” {error}")
    except NotSetUp as error:
        return Setback(cause="setup", reason=f"{error} Then restart the assistant.")
    except Unavailable as error:
        return Setback(cause="model", reason=str(error), retry_after=error.retry_after or None)
    except Trouble as cap:
        return cap.setback or Outcome(failure=cap.reason)
    return Outcome(heard=tuple(heard), model=voice.model_name)


async def _hear(run: Run, voice: Voice, recording: Matter) -> Heard:
    in_vault = recording.media_type == IN_VAULT
    if not recording.file:
        raise BadRecording("did not arrive.", fix="Send it again.")
    if in_vault and is_private(run, recording.name):
        raise BadRecording("lies in a private folder, which no model may hear.", fix="Move it.")
    audio = inspect(Path(recording.file), voice.max_minutes)
    if voice.base_url:
        speech = await _paid_for(run, voice, audio)
    else:
        speech = local.transcribe(audio, run.settings, run.home)
    check_length(speech.seconds, voice.max_minutes)
    return Heard(name=recording.name, text=words_of(speech), own=recording.own, in_vault=in_vault)


async def _paid_for(run: Run, voice: Voice, audio: Audio) -> Speech:
    def dollars(seconds: float | None) -> float:
        return voice.price_per_minute * (seconds / 60 if seconds else voice.max_minutes)

    spend = run.ledger.spend
    reservation = await Purse(run).reserve_dollars(voice.model_name, dollars(audio.seconds))
    try:
        speech = endpoint.transcribe(audio, voice, run.keys.get("VOICE_API_KEY", ""))
    except endpoint.NoAnswer:
        spend.lose(reservation)
        raise
    except (BadRecording, NotSetUp, Unavailable):
        spend.release(reservation)
        raise
    spend.settle(reservation, Charge(0, 0, dollars(speech.seconds)))
    return speech
