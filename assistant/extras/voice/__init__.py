"""Speech to text, by an endpoint or by Whisper on this machine. Only workers load this."""
