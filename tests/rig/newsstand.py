"""Feeds and images to serve, and an edition as its reader sees it."""

import io
import zipfile
from html import escape

import lxml.etree
from PIL import Image

PROSE = (
    "The river rose in the night, and by morning the lower meadow had become a lake. "
    "Nobody in the village could remember the water standing so high in January. "
) * 5


def item(title, html=PROSE, link="", extra=""):
    fields = f"<title>{escape(title)}</title><link>{escape(link)}</link>"
    return f"<item>{fields}<description>{escape(html)}</description>{extra}</item>"


def rss(title, *items):
    channel = f"<channel><title>{escape(title)}</title>{''.join(items)}</channel>"
    return f'<?xml version="1.0"?><rss version="2.0">{channel}</rss>'.encode()


def picture(size=(1200, 900), format="PNG", mode="RGB", color="navy", **options):
    file = io.BytesIO()
    Image.new(mode, size, color).save(file, format, **options)
    return file.getvalue()


class Book:
    def __init__(self, data):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        self.pages = {
            name.removeprefix("book/"): lxml.etree.fromstring(content)
            for name, content in self.files.items()
            if name.endswith(".xhtml")
        }

    @property
    def posts(self):
        """The text of each by its title, as the contents lead to it."""
        links = self.pages["contents.xhtml"].iterfind(".//{*}li//{*}li/{*}a")
        return {a.text: "".join(self.pages[a.get("href")].itertext()) for a in links}

    @property
    def text(self):
        return " ".join(" ".join(page.itertext()) for page in self.pages.values())

    @property
    def images(self):
        return [Image.open(io.BytesIO(d)) for n, d in self.files.items() if n.endswith(".jpg")]
