"""Past these, a mail is `Unreadable`. Together they bound the time and memory of reading."""

MAX_BYTES = 30 * 1024 * 1024
MAX_ATTACHMENTS = 50
MAX_DEPTH = 30
MAX_PARTS = 300
MAX_HEADER_BYTES = 256_000
MAX_HTML_CHARACTERS = 10_000_000
MAX_TEXT_CHARACTERS = 2_000_000
