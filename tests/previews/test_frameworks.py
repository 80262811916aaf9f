"""Real apps, unchanged, through the real workbench: each loads, reloads hot, routes and is captured."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.previews.workbench import address_bar, edit, line_of, mark, show
from tests.support.apps import VITE, copy_app, free_port

# A dev server compiles each page on its first visit.
COMPILING = 120_000


def fix_the_title(frame, file):
    expect(frame.locator("#title")).to_contain_text("Welcom ", timeout=COMPILING)
    edit(file, "Welcom ", "Welcome ")
    expect(frame.locator("#title")).to_contain_text("Welcome ", timeout=COMPILING)


def mark_the_cart(page, frame, task, address):
    frame.get_by_role("link", name="Cart").click()
    expect(address_bar(page)).to_have_value(address.removeprefix("http://"), timeout=COMPILING)
    return mark(page, task, frame.locator("#cart"))


def source_of(item):
    return item["element_snapshot"].get("source")


def written_at(workspace, file, text, component):
    return {"file": file, "line": line_of(workspace / file, text), "component": component}


def test_vite_with_react(visit, task, workspace, vite_react):
    page, frame = show(visit, task, url=vite_react)
    frame.locator("#buy").click()
    fix_the_title(frame, workspace / "src/App.jsx")
    item = mark_the_cart(page, frame, task, f"{vite_react}/cart")
    expect(frame.locator("#total")).to_have_text("1 plants")
    assert (item["source_kind"], f"http://{item['source_label']}", item["page_route"]) == (
        "browser",
        vite_react,
        "/cart",
    )
    assert source_of(item) == written_at(workspace, "src/Cart.jsx", "<h1", "Cart")


@pytest.mark.slow
def test_vite_with_vue_and_hash_routes(visit, task, workspace, run_app):
    copy_app("vite-vue", workspace)
    url = run_app(*VITE).url
    page, frame = show(visit, task, url=url)
    frame.locator("#buy").click()
    fix_the_title(frame, workspace / "src/App.vue")
    expect(frame.locator("#buy")).to_have_text("Bought 1")
    item = mark_the_cart(page, frame, task, f"{url}/#/cart")
    assert (item["page_hash_route"], source_of(item)) == (
        "#/cart",
        {"file": "src/Cart.vue", "component": "Cart"},
    )


@pytest.mark.slow
def test_vite_with_svelte(visit, task, workspace, run_app):
    copy_app("vite-svelte", workspace)
    url = run_app(*VITE).url
    page, frame = show(visit, task, url=url)
    fix_the_title(frame, workspace / "src/App.svelte")
    item = mark_the_cart(page, frame, task, f"{url}/cart")
    assert source_of(item) == written_at(workspace, "src/Cart.svelte", "<h1", "Cart")


@pytest.mark.slow
@pytest.mark.parametrize("bundler", ["--turbopack", "--webpack"])
def test_next_with_server_components_and_an_action(visit, task, workspace, run_app, bundler):
    copy_app("next", workspace)
    url = run_app("node_modules/.bin/next", "dev", bundler, "--hostname", "localhost", "--port", "{port}").url
    page, frame = show(visit, task, url=url)
    frame.locator("#buy").click(timeout=COMPILING)
    frame.get_by_label("Name").fill("Ada")
    frame.get_by_role("button", name="Join").click()
    expect(frame.locator("#member")).to_have_text("Ada", timeout=COMPILING)
    fix_the_title(frame, workspace / "app/page.jsx")
    expect(frame.locator("#buy")).to_have_text("Bought 1")
    on_client = mark(page, task, frame.locator("#buy"))
    # React keeps the next paragraph, and with it a stack from before this edit.
    edit(workspace / "app/page.jsx", "Our members", "Our\n{member && <b>first</b>}\nmembers")
    expect(frame.get_by_text("first", exact=True)).to_be_visible(timeout=COMPILING)
    moved = mark(page, task, frame.locator("#member"))
    on_server = mark_the_cart(page, frame, task, f"{url}/cart")
    assert [line.text for line in page.console_messages() if "hydrat" in line.text.lower()] == []
    assert source_of(on_client) == written_at(workspace, "app/Buy.jsx", "<button", "Buy")
    assert source_of(moved) == written_at(workspace, "app/page.jsx", 'id="member"', "Home")
    assert source_of(on_server) == written_at(workspace, "app/cart/page.jsx", "<h1", "Cart")


@pytest.mark.slow
def test_astro_with_its_client_router(visit, task, workspace, run_app):
    copy_app("astro", workspace)
    url = run_app("node_modules/.bin/astro", "dev", "--port", "{port}").url
    page, frame = show(visit, task, url=url)
    expect(frame.locator("astro-dev-toolbar")).to_be_attached(timeout=COMPILING)
    fix_the_title(frame, workspace / "src/pages/index.astro")
    item = mark_the_cart(page, frame, task, f"{url}/cart")
    assert source_of(item) == written_at(workspace, "src/pages/cart.astro", "<h1", "cart")


@pytest.mark.slow
def test_flask_with_a_cookie_login_and_a_protected_form(visit, task, workspace, run_app):
    copy_app("flask", workspace)
    app = run_app(sys.executable, "-m", "flask", "--app", "shop", "run", "--port", "{port}")
    page, frame = show(visit, task, url=app.url)
    frame.get_by_label("Name").fill("Ada")
    frame.get_by_role("button", name="Log in").click()
    expect(frame.locator("#title")).to_have_text("Welcom, Ada")
    app.stop()
    edit(workspace / "shop.py", "Welcom,", "Welcome,")
    page.get_by_role("button", name="Reload").click()
    expect(frame.get_by_text("Nothing is listening")).to_be_visible()
    app.start()
    expect(frame.locator("#title")).to_have_text("Welcome, Ada")
    assert source_of(mark(page, task, frame.locator("#title"))) is None


def test_a_static_folder(visit, task, workspace):
    copy_app("static", workspace)
    page, frame = show(visit, task, path="index.html")
    fix_the_title(frame, workspace / "index.html")
    expect(frame.locator("#title")).to_have_text("Welcome to the café")
    item = mark_the_cart(page, frame, task, "pages/cart.html")
    assert (item["source_kind"], item["source_label"], item["source_path"]) == (
        "html_file",
        "shop",
        "pages/cart.html",
    )
    assert source_of(item) == {
        "file": "pages/cart.html",
        "line": line_of(workspace / "pages/cart.html", "<h1"),
    }
    edit(workspace / "style.css", "128", "64")
    expect(frame.locator("#cart")).to_have_css("color", "rgb(0, 64, 0)")


@pytest.fixture
def container(workspace):
    """The URL of a container that serves the workspace."""
    if not shutil.which("docker") or subprocess.run(["docker", "info"], capture_output=True).returncode:
        pytest.skip("no Docker engine answers on this machine")
    port = free_port()
    options = ["--detach", "--publish", f"127.0.0.1:{port}:80", "--volume", f"{workspace}:/site:ro"]
    server = ["busybox:1.37", "httpd", "-f", "-h", "/site"]
    name = subprocess.check_output(["docker", "run", *options, *server], text=True).strip()
    yield f"http://localhost:{port}"
    subprocess.run(["docker", "rm", "--force", name], check=True)


@pytest.mark.slow
def test_a_port_that_a_container_publishes(visit, task, workspace, container):
    copy_app("static", workspace)
    page, frame = show(visit, task, url=container)
    item = mark_the_cart(page, frame, task, f"{container}/pages/cart.html")
    assert item["element_snapshot"]["visible_text"] == "Your cart"
