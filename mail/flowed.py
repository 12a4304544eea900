"""format=flowed (RFC 3676): a line that ends in a space goes on in the next."""

_SIGNATURE_MARK = "-- "


def unflow(text: str, *, delete_space: bool) -> str:
    paragraphs: list[tuple[int, list[str]]] = []
    is_open = False
    for line in text.split("\n"):
        unquoted = line.lstrip(">")
        depth, content = len(line) - len(unquoted), unquoted.removeprefix(" ")
        if not (is_open and content and paragraphs[-1][0] == depth and content != _SIGNATURE_MARK):
            paragraphs.append((depth, []))
        is_open = content.endswith(" ") and content != _SIGNATURE_MARK
        paragraphs[-1][1].append(content[:-1] if is_open and delete_space else content)
    return "\n".join(
        (">" * depth + " " if depth else "") + "".join(pieces) for depth, pieces in paragraphs
    )
