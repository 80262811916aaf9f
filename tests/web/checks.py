"""What must hold of any screen."""

from functools import cache

from tests.support.agents import NODE_MODULES
from tests.support.pages import PHONE

NARROW = PHONE | {"viewport": {"width": 320, "height": 568}}
LONG = "W" * 200

LAYOUT_FAULTS = """(touch) => {
  const scope = [...document.querySelectorAll(":modal")].at(-1) ?? document.body;
  const shown = [...scope.querySelectorAll("*")].filter((element) => element.checkVisibility({ visibilityProperty: true }));
  const name = (element) => element.outerHTML.slice(0, 80);
  const controls = shown.filter((element) => element.matches("button, summary, select, textarea, a:not(.prose *, p *), input:not(.check *)"));
  const small = controls.filter((element) => touch && Math.min(element.offsetWidth, element.offsetHeight) < 44);
  const wide = shown.filter((element) => !element.closest("svg, iframe, .clip *, .prose table *") && element.getBoundingClientRect().right > innerWidth + 1);
  const scrolling = shown.filter((element) => /auto|scroll/.test(getComputedStyle(element).overflowY) && element.scrollHeight > element.clientHeight + 1);
  const nested = touch && scope.matches("dialog") ? scrolling.filter((element) => !element.matches(".surface-body")) : [];
  return { small: small.map(name), wide: wide.map(name), nested: nested.map(name), width: innerWidth };
}"""
VIOLATIONS = """async () => {
  const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  const { violations } = await axe.run({ runOnly, iframes: false, preload: false, resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}"""


def layout_faults(page):
    """Nothing is wider than the screen; on a phone, controls suit a finger and a drawer has one scroll bar."""
    width = page.viewport_size["width"]
    found = page.evaluate(LAYOUT_FAULTS, width <= PHONE["viewport"]["width"])
    zoomed_out = [] if found.pop("width") == width else ["the page is wider than the screen"]
    return zoomed_out + [f"{kind}: {html}" for kind, elements in found.items() for html in elements]


def violations(frame):
    """Of WCAG 2.2 A and AA, as axe-core finds them."""
    if not frame.evaluate("'axe' in window"):
        frame.evaluate(_axe())
    return frame.evaluate(VIOLATIONS)


@cache
def _axe():
    return (NODE_MODULES / "axe-core/axe.min.js").read_text()


def assert_fits(page):
    assert layout_faults(page) == []


def assert_accessible(page):
    assert violations(page) == []
