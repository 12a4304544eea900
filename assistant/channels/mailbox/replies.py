"""An answer as a mail that reads well on a phone: the outcome first, then what changed."""

import re
from dataclasses import dataclass
from html import escape

from markdown_it import MarkdownIt

from assistant.domain.message import Message
from assistant.domain.wording import show_dollars
from assistant.vault.inert import readable
from assistant.vault.names import mailto_url, open_url

_WIKILINK = re.compile(r"\[\[([^\[\]|]{1,300}?)(?:\\?\|([^\[\]]{1,300}))?\]\]")
_CALLOUT_MARK = re.compile(r"^> \[!\w+\][+-]? ?", re.MULTILINE)

# Inline, because several mail apps drop style sheets.
_PAGE = "font:16px/1.5 -apple-system,system-ui,sans-serif;max-width:42em;overflow-wrap:break-word"
_CELL = "border:1px solid #aaa;padding:6px 10px;text-align:left;vertical-align:top;min-width:5em"
_STYLES = {
    "h1": "font-size:1.3em;line-height:1.25",
    "h2": "font-size:1.15em;line-height:1.25",
    "h3": "font-size:1em",
    "table": "border-collapse:collapse;font-size:.9em",
    "th": _CELL,
    "td": _CELL,
    "ul": "padding-left:1.3em",
    "ol": "padding-left:1.6em",
    "blockquote": "margin:1em 0;padding-left:1em;border-left:3px solid #aaa",
}
_BUTTON = (
    "display:inline-block;margin:4px 8px 4px 0;padding:10px 16px;border:1px solid #888;"
    "border-radius:8px;text-decoration:none;font-weight:600"
)


@dataclass(frozen=True)
class Part:
    """One stretch of the mail in both of its forms."""

    text: str
    html: str


def reply_body(message: Message, vault_name: str, address: str) -> Part:
    """`address` is the assistant's own, for the approval links."""
    parts = []
    if message.problem:
        parts.append(_plain(message.problem, "Failed: " if message.failed else "Note: "))
    if question := message.question:
        parts.append(_plain(question.question, "Question: "))
        suggested = f"Suggested: {question.default}\n" if question.default else ""
        parts.append(_plain(f"{suggested}Reply to this mail, and the work goes on."))
    if message.proposal:
        parts.append(
            _plain("this came from foreign text, so it is not done yet.", "For approval: ")
        )
        parts.append(_list(message.proposal))
        phrases = (f"approve {message.request}", f"reject {message.request}")
        parts.append(_buttons({p.capitalize(): mailto_url(address, p, p) for p in phrases}))
    if message.text:
        parts.append(_markdown(message.text, vault_name))
    if message.receipts:
        parts.append(_list(tuple(line for r in message.receipts for line in (r.text, *r.details))))
    for draft in message.drafts:
        parts.append(_plain(f"{draft.subject} (to {draft.to or 'whom you choose'})", "Draft: "))
        parts.append(_plain(draft.body))
        parts.append(_buttons({"Open the draft": mailto_url(draft.to, draft.subject, draft.body)}))
    parts = parts or [_plain("Done.")]
    if note := message.note or next((r.note for r in message.receipts if r.note), None):
        parts.append(_buttons({"Open in Obsidian": open_url(vault_name, note)}))
    cost = "no model used" if message.cost is None else f"cost {show_dollars(message.cost)}"
    footer = f"Request {message.request} · {cost}" if message.request else ""
    parts.append(Part(footer, f'<p style="color:#777;font-size:.85em">{footer}</p>'))
    return Part(
        "\n\n".join(part.text for part in parts).strip() + "\n",
        '<!doctype html><html><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1"></head>'
        f'<body><div style="{_PAGE}">{"".join(part.html for part in parts)}</div></body></html>',
    )


def _plain(text: str, label: str = "") -> Part:
    lines = escape(text).replace("\n", "<br>")
    return Part(label + text, f"<p><b>{label}</b>{lines}</p>" if label else f"<p>{lines}</p>")


def _list(lines: tuple[str, ...]) -> Part:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    return Part(
        "\n".join(f"- {line}" for line in lines), f'<ul style="{_STYLES["ul"]}">{items}</ul>'
    )


def _buttons(links: dict[str, str]) -> Part:
    anchors = (
        f'<a href="{escape(url)}" style="{_BUTTON}">{label}</a>' for label, url in links.items()
    )
    text = "\n".join(f"{label}: {url}" for label, url in links.items())
    return Part(text, f"<p>{''.join(anchors)}</p>")


def _markdown(text: str, vault_name: str) -> Part:
    """`text` is inert. No HTML and no image gets through either way."""
    text = _CALLOUT_MARK.sub("> ", text)

    def as_link(found: re.Match[str]) -> str:
        return f"[{_label(found)}]({open_url(vault_name, readable(found[1]))})"

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    parser.enable(["table", "strikethrough"]).disable("image")
    tokens = parser.parse(_WIKILINK.sub(as_link, text))
    for token in tokens:
        if token.nesting == 1 and token.tag in _STYLES:
            token.attrSet("style", f"{_STYLES[token.tag]};{token.attrGet('style') or ''}")
    html = parser.renderer.render(tokens, parser.options, {})
    # A wide table or a long line of code scrolls by itself, and the text keeps its size.
    html = html.replace("<table", '<div style="overflow-x:auto"><table')
    html = html.replace("</table>", "</table></div>").replace(
        "<pre>", '<pre style="overflow-x:auto">'
    )
    return Part(_WIKILINK.sub(_label, text), html)


def _label(wikilink: re.Match[str]) -> str:
    return wikilink[2] or wikilink[1].rpartition("/")[2]
