"""With KANDEV_TEST_SHOTS naming a folder, these also keep a screenshot of every stop there."""

import os

import pytest

from tests.support.firefox import FIREFOX
from tests.support.pages import DESKTOP, PHONE
from tests.web import tours
from tests.web.checks import NARROW, layout_faults, violations

DARK, CHINESE = {"color_scheme": "dark"}, {"locale": "zh-CN"}
SCREENS = {
    "desktop": DESKTOP,
    "desktop-dark": DESKTOP | DARK,
    "desktop-chinese": DESKTOP | CHINESE,
    "phone": PHONE,
    "phone-dark": PHONE | DARK,
    "narrow": NARROW,
    "narrow-chinese": NARROW | CHINESE,
}
TOURS = [
    tours.home,
    tours.marking,
    tours.conversation,
    tours.sharing,
    tours.endings,
    tours.long_words,
    tours.crowds,
]


def journeys():
    for tour in TOURS:
        for name, screen in SCREENS.items():
            yield pytest.param(tour, "chromium", screen, id=f"{name}-{tour.__name__}")
        yield pytest.param(tour, "firefox", DESKTOP, id=f"firefox-{tour.__name__}", marks=FIREFOX.marks)


@pytest.mark.slow
@pytest.mark.database("sqlite")
@pytest.mark.parametrize(("tour", "engine", "screen"), list(journeys()))
def test_every_screen_is_accessible_and_fits(request, kandev, agent, github, visit, tour, engine, screen):
    page, faults = visit(kandev, device=screen), []
    for number, stop in enumerate(tour(tours.Tour(page, kandev, agent, github))):
        if folder := os.environ.get("KANDEV_TEST_SHOTS"):
            name = f"{request.node.callspec.id}/{number:02} {stop}.png"
            page.screenshot(path=f"{folder}/{name}", scale="css")
        ours = [frame for frame in page.frames[1:] if frame.locator(".framed-notice").count()]
        # axe-core crashes the tab of Firefox ESR 153 in the conversation's tour.
        audited = [page, *ours] if engine == "chromium" else []
        found = layout_faults(page) + [fault for frame in audited for fault in violations(frame)]
        faults += [f"{stop}: {' '.join(fault.split())}" for fault in found]
    assert not faults, "\n".join(faults)
