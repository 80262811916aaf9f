"""Text that would do something, were it taken for anything but text."""

import re
from html.parser import HTMLParser

# It would be a git option, leave any attribute or element, make htmx swap, be computed and colour a terminal.
HOSTILE = (
    "--x\" data-injected=\"1' data-injected='1 </textarea></title></script><img data-injected>"
    "<hx-partial hx-target=body data-injected><i data-injected></hx-partial>{{7*7777777}}%(a)s{0}\x1b[31m\x9b0m"
)
COMPUTED = "54444439"
TERMINAL_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def acted_on(html):
    """What of `HOSTILE` has become more than text."""
    found = [COMPUTED] if COMPUTED in html else []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: "data-injected" in dict(attributes) and found.append(tag)
    parser.feed(html)
    return found
