import re

import pytest

from tests.support.client import refusal

PAGE = """<!doctype html>
<title>A <b> title</title>
<script>document.write("<p>")</script>
<!-- <p> -->
<main
  class=x><BR/>é
<textarea><p></textarea></main>"""


@pytest.fixture
def site(workspace, listen):
    for name, text in {
        "dist/index.html": PAGE,
        "dist/about.html": "<h1>About</h1>",
        "dist/docs/index.html": "<h1>Docs</h1>",
        "dist/assets/app.mjs": "export {}",
        "shared/logo.svg": "<svg/>",
        ".env": "SECRET=1",
        ".git/page.html": "SECRET",
        "../outside.html": "SECRET",
    }.items():
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text(text)
    return listen(path="dist")


def test_each_element_of_a_page_is_marked_with_its_line(site):
    answer = site.navigate("/dist/index.html")
    assert site.url.endswith("/dist/index.html")
    assert 'data-kandev-file="dist/index.html"' in answer.text
    assert re.findall(r'<(\w+) data-kandev-line="(\d)"', answer.text) == [
        ("main", "5"),
        ("BR", "6"),
        ("textarea", "7"),
    ]
    assert re.sub(r' data-kandev-line="\d"|<script src="/__kandev.*?</script>', "", answer.text) == PAGE


def test_assets_load_from_the_folder_and_from_the_pages_own_root(site):
    assert site.get("/shared/logo.svg").headers["Content-Type"] == "image/svg+xml"
    module = site.get("/assets/app.mjs")
    assert (module.text, module.headers["Content-Type"]) == ("export {}", "text/javascript")
    assert site.get("/assets/app.mjs", headers={"Range": "bytes=0-5"}).text == "export"
    assert site.get("/assets/app.mjs", headers={"If-None-Match": module.headers["ETag"]}).status_code == 304


def test_every_name_of_a_page_leads_to_the_route_of_its_file(site):
    routes = {
        "/": "/dist/index.html",
        "/about?a=1": "/dist/about.html?a=1",
        "/docs/": "/dist/docs/index.html",
    }
    assert {path: site.navigate(path).headers["Location"] for path in routes} == routes


def test_dotfiles_and_whatever_leaves_the_folder_are_refused(site, task, workspace):
    (workspace / "link.html").symlink_to(workspace.parent / "outside.html")
    (workspace / "up").symlink_to(workspace.parent)
    (workspace / "env.html").symlink_to(workspace / ".env")
    for path in (".env", ".git/page.html", "../outside.html", "link.html", "up/outside.html", "env.html"):
        assert refusal(site.get("/" + path.replace("/", "%2F"))) == (400, "validation_error"), path
        assert refusal(task.request("POST", "/previews", {"path": path})) == (400, "validation_error"), path
    assert refusal(site.get("/a%00.html")) == (400, "validation_error")


def test_kandevs_data_is_refused_where_the_folder_holds_it(kandev, home):
    (home / "kept.html").touch()
    answer = kandev.new_task(path=home.parent).request("POST", "/previews", {"path": "home/kept.html"})
    assert "Kandev's own data" in answer.json()["error"]


def test_a_missing_file_is_named_as_text(site):
    answer = site.navigate("/%3Cb%3E.html")
    assert (answer.status_code, "&lt;b&gt;.html" in answer.text) == (404, True)


def test_files_cannot_be_written(site):
    assert site.request("POST", "/dist/index.html", headers={"Origin": site.origin}).status_code == 405
