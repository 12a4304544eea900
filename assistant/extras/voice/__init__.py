"""Speech to text, by an endpoint or by Whisper on this machine. The daemon loads only `effects`."""
