"""The page's model and mode menu, and its slash commands."""

import pytest
from playwright.sync_api import expect

from tests.agents import offers
from tests.support.client import eventually
from tests.support.pages import DESKTOP, button, composer, send
from tests.web.checks import LONG, NARROW, assert_accessible, assert_fits


@pytest.fixture
def open_page(kandev, task, started, visit):
    def open_on(device, *turns):
        offer = offers.modes() | offers.config_options(offered=["small", "large", LONG])
        commands = offers.commands("compact", "preview", "review", LONG)
        started(*turns, preset="opencode", session=offer, **{"session/new": [commands]}).reaches("IDLE")
        return visit(kandev, f"/tasks/{task.id}", device)

    return open_on


def test_a_message_waits_until_its_model_is_chosen_on_the_page(open_page, agent):
    page = open_page(DESKTOP)
    send(page, "Go")
    expect(page.get_by_text("Your message waits until you have chosen.")).to_be_visible()
    button(page, "Choose a model").click()
    assert_accessible(page)
    button(page, "Large").click()
    expect(page.get_by_text("Done.")).to_be_visible()
    button(page, "Model and mode: Auto · Large").click()
    button(page, "Read-Only").click()
    assert eventually(lambda: agent.received("session/set_mode"))[0]["modeId"] == "read-only"


def test_the_keyboard_completes_a_command_without_sending_it(open_page):
    page = open_page(DESKTOP)
    field, options = composer(page), page.get_by_role("listbox", name="Commands").get_by_role("option")
    field.fill("/rev")
    expect(options).to_contain_text(["/review whatDoes <b>review</b>", "/preview"])
    assert_accessible(page)
    field.press("ArrowDown")
    field.press("Enter")
    expect(field).to_have_value("/preview ")
    expect(options).to_have_count(0)
    field.fill("/")
    expect(options).to_have_count(4)
    field.press("Escape")
    expect(options).to_have_count(0)
    field.fill("/compact")
    field.press("Enter")
    expect(page.locator(".message.user")).to_have_text("/compact")


def test_a_finger_completes_a_command_and_everything_fits_a_narrow_phone(open_page):
    page = open_page(NARROW, [{"gate": "never"}])
    composer(page).fill("/")
    assert_fits(page)
    page.get_by_role("option", name="/compact").tap()
    expect(composer(page)).to_have_value("/compact ")
    expect(composer(page)).to_be_focused()
    send(page, "Go")
    button(page, "Model and mode").tap()
    assert_fits(page)
    button(page, LONG).tap()
    expect(page.locator("#session-state")).to_have_text("Working")
    assert_fits(page)
