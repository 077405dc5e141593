"""What a chat app makes of a text: what it shows, and which parts of that come alive."""

import html.parser
import re

BARE_LINK = re.compile(
    r"[a-z]://\S+|\w@\S{1,99}\.|mailto:\S+|\bwww\.\S+|\b\d{1,3}(?:\.\d{1,3}){3}\b"
    r"|[\w\u200b-]\.(?:com|org|net|io|cn|sh|zip|рф)\b", re.I)
BARE_URL = re.compile(r"[a-z]://\S+|\bwww\.\S+", re.I)
MENTION = re.compile(r"(?<!\w)@\w+|<[!@#][^>]*>|<at[ >]|<a href|<font")


class Refused(Exception):
    """Its arguments are what the platform answers: a status, a body and perhaps headers."""


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Screen:
    def __init__(self):
        self.texts, self.links, self.pings, self.styled, self.buttons = [], [], [], [], []

    def inert(self, text):
        self.texts.append(text)

    def live(self, text, links=BARE_LINK):
        self.texts.append(text)
        self.links += links.findall(text)
        self.pings += MENTION.findall(text)

    def button(self, label, kind, target):
        self.buttons.append({"label": label, kind: target})

    def markdown(self, text, escapes=True):
        """Without escapes, a backslash is only a character, and there is no code."""
        kept = []

        def set_aside(shown):
            kept.append(shown)
            return chr(0xF0000 + len(kept) - 1)

        def link(match):
            self.links.append(match[2])
            return set_aside(match[1])

        def code_or_escape(match):
            return set_aside(match[match.lastindex])

        def styled(match):
            self.styled.append(match[2])
            return match[2]

        if escapes:
            self.pings += re.findall(r"<![a-z]+>", text)  # Rewritten even inside code.
            text = re.sub(r"\\([^\w\s]|_)|```\n?(.*?)\n?```|`([^`]+)`", code_or_escape, text,
                          flags=re.S)
        else:
            text = re.sub(r'<font color="comment">(.*)</font>$', r"\1", text, flags=re.M)
            text = re.sub(r"^> ", "", text, flags=re.M)
        text = re.sub(r"!?\[([^\]]*)\]\(([^)\s]*)\)", link, text)
        text = re.sub(r"(\*\*|\*|~~|\|\||`|(?<![^\W_])__?)(?=\S)(.+?)\1", styled, text)
        self.styled += re.findall(r"^(?:#+|>|[-+]|\d+\.) .*|^[-=]{3,}$", text, flags=re.M)
        self.live(text)
        self.texts[-1] = re.sub("[\U000f0000-\U000fffff]", lambda m: kept[ord(m[0]) - 0xF0000],
                                text)

    def report(self):
        return {"shown": "\n".join(self.texts).replace("\u200b", ""), "links": self.links,
                "pings": self.pings, "styled": self.styled, "buttons": self.buttons}


class TelegramHtml(html.parser.HTMLParser):
    """Raises ValueError for whatever Telegram's parser would refuse."""

    def __init__(self, screen, text):
        super().__init__()
        self.screen, self.open, self.text, self.entities = screen, [], "", 0
        if re.search(r"<(?!/?(b|i|a|code|pre)[ >])", text):
            raise ValueError("Unsupported start tag")
        self.feed(text)
        self.close()
        if self.open:
            raise ValueError("Can't find end tag corresponding to start tag")
        screen.texts = [self.text]

    def handle_starttag(self, tag, attributes):
        self.open.append(tag)
        self.entities += 1
        self.screen.links += [value for name, value in attributes if name == "href"]

    def handle_endtag(self, tag):
        if not self.open or self.open.pop() != tag:
            raise ValueError("Unexpected end tag")

    def handle_data(self, data):
        self.text += data
        if not {"code", "pre", "a"} & set(self.open) or self.entities > 100:
            self.screen.live(data.replace("<", "("))  # Telegram has no tags of its own.
            self.screen.links += re.findall(r"(?<![\w/<>])[/#]\w+", data)
        if "b" in self.open:
            self.screen.styled.append(data)
