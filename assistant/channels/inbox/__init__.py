"""The inbox note and the notes that are dropped into the inbox folder."""
