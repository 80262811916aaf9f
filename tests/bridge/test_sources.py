import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.bridge.harness import ROOT

REACT_MAIN = """import { createRoot } from "react-dom/client";
import App from "./App.jsx";
createRoot(document.querySelector("#app")).render(<App />);
"""
REACT_APP = """import { Badge } from "kit";

function Price({ amount }) {
  const shown = `${amount} €`;
  return <b>{shown}</b>;
}

export default function App() {
  return (
    <main>
      <p>First</p>
      <p id="second">Second</p>
      <Price amount={5} />
      <Badge />
    </main>
  );
}
"""
KIT = """import { createElement } from "react";
export const Badge = () => createElement("mark", null, "New");
"""
REACT = {
    "src/main.jsx": REACT_MAIN,
    "src/App.jsx": REACT_APP,
    "node_modules/kit/package.json": '{"name": "kit", "type": "module", "main": "index.js"}',
    "node_modules/kit/index.js": KIT,
}


@pytest.fixture
def vite(preview, tmp_path):
    """Opens an app on a real dev server. `packages` maps each import to the installed package."""

    def run(framework, files, packages):
        entry = next(iter(files))
        index = (
            f'<!doctype html><head></head><div id="app"></div><script type="module" src="/{entry}"></script>'
        )
        for name, text in {"index.html": index, "package.json": "{}", **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        install(packages, tmp_path / "node_modules")
        command = [
            "node",
            Path(__file__).with_name("vite.mjs"),
            tmp_path,
            framework,
            preview.workbench.origin,
        ]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(server.kill)
        preview.open(server.stdout.readline().strip())
        preview.frame.locator("main").wait_for()

    with ExitStack() as stack:
        yield run


def install(packages, folder):
    folder.mkdir(exist_ok=True)
    for name, installed in packages.items():
        if name == installed:
            (folder / name).symlink_to(ROOT / "node_modules" / name)
        else:
            # Behind a link, React 18's renderer would find React 19.
            shutil.copytree(ROOT / "node_modules" / installed, folder / name, dirs_exist_ok=True)


def source(preview, selector, root=None):
    found = preview.pick(selector)["element_snapshot"].get("source")
    return found and (
        found["file"].removeprefix(f"{root}/" if root else ""),
        found.get("line"),
        found.get("component"),
    )


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["", "-18"], ids=["19", "18"])
def test_react_elements_name_their_line_also_after_a_hot_update(preview, vite, tmp_path, suffix):
    packages = {name: name + suffix for name in ("react", "react-dom")}
    vite("react", REACT, packages | {"scheduler": "scheduler"})
    assert preview.frame.evaluate("app[Object.keys(app)[0]].stateNode.current._debugSource === null") == bool(
        suffix
    )
    assert source(preview, "#second", tmp_path) == ("src/App.jsx", 12, "App")
    assert source(preview, "b", tmp_path) == ("src/App.jsx", 5, "Price")
    assert source(preview, "mark", tmp_path) == ("src/App.jsx", 14, "App")

    (tmp_path / "src/App.jsx").write_text("// Moved down.\n" + REACT_APP.replace("First", "Edited"))
    expect(preview.frame.get_by_text("Edited")).to_be_visible()
    assert source(preview, "#second", tmp_path) == ("src/App.jsx", 13, "App")


@pytest.mark.slow
def test_svelte_elements_name_their_line(preview, vite, tmp_path):
    files = {
        "src/main.js": 'import { mount } from "svelte"; import App from "./App.svelte";'
        "mount(App, { target: app });",
        "src/App.svelte": "<script>\n  let name = 'Ada';\n</script>\n\n<main>\n  <h1>{name}</h1>\n</main>\n",
    }
    vite("svelte", files, {"svelte": "svelte"})
    assert source(preview, "h1", tmp_path) == ("src/App.svelte", 6, "App")


@pytest.mark.slow
def test_vue_elements_name_the_file_that_holds_them_and_no_line(preview, vite, tmp_path):
    files = {
        "src/main.js": 'import { createApp } from "vue"; import App from "./App.vue";'
        "createApp(App).mount(app);",
        "src/App.vue": '<script setup>import Card from "./Card.vue"</script>'
        "<template><main><Card><p>Slotted</p></Card></main></template>",
        "src/Card.vue": "<template><section><h2>Title</h2><slot /></section></template>",
    }
    vite("vue", files, {"vue": "vue"})
    assert source(preview, "h2", tmp_path) == ("src/Card.vue", None, "Card")
    assert source(preview, "p", tmp_path) == ("src/App.vue", None, "App")


def test_astros_attributes_are_read_even_after_its_toolbar_removed_them(preview):
    preview.show("""<h1 data-astro-source-file=/app/src/Hero.astro data-astro-source-loc=7:3>Hi</h1><script>
      const title = document.querySelector("h1");
      for (const name of title.getAttributeNames()) title.removeAttribute(name);
    </script>""")
    assert source(preview, "h1") == ("/app/src/Hero.astro", 7, "Hero")


def test_an_html_files_line_is_reported_but_is_no_part_of_the_markup(preview):
    preview.show("<h1 data-kandev-line=4>Written</h1><p>Made by a script</p>")
    snapshot = preview.pick("h1")["element_snapshot"]
    assert (snapshot["source"], snapshot["outer_html"]) == (
        {"file": "index.html", "line": 4},
        "<h1>Written</h1>",
    )
    assert source(preview, "p") is None
