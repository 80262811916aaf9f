import re
import subprocess

import pytest
import requests

from kandev.core.static_files import FOLDER
from kandev.web import linking

PAGES = [str(file.relative_to(FOLDER)) for file in FOLDER.glob("js/pages/*.js")]


def scripts_of(page):
    scripts, waiting = {}, [""]
    while waiting:
        if (part := waiting.pop()) not in scripts:
            scripts[part] = linking.lazy_part(page, part) if part else linking.page_script(page)
            waiting += re.findall(r'\?part=([^"]+)', scripts[part])
    return scripts.values()


@pytest.mark.parametrize("entry", PAGES)
def test_the_modules_use_only_what_can_be_linked(entry):
    """Any other import or export, and a top-level await, would be left inside a function, which is an error."""
    for script in scripts_of(entry):
        subprocess.run(["node", "--input-type=module", "--check"], input=script, text=True, check=True)
        assert not re.search(r'import\.meta|\bimport\((?!"\./\w+\.js\?part=)', script)


def test_linked_modules_run_once_and_in_order_and_lazy_ones_share_them(tmp_path, monkeypatch):
    sources = {
        "page.js": 'import "./first.js";\nimport { count as next } from "./lib/count.js";\n'
        'console.log(next());\nimport("./lib/lazy.js").then(({ later }) => console.log(later()));\n',
        "first.js": 'import name from "./name.js";\nimport {\n  count,\n} from "./lib/count.js";\nconsole.log(name, count());\n',
        "name.js": 'var name="first";export default name;',
        "lib/count.js": "// A comment\nlet total = 0;\n/**\n * Counts.\n */\nconst count = () => ++total;\nexport { count };\n",
        "lib/lazy.js": 'import { count } from "./count.js";\nexport function later() {\n  return count();\n}\n',
    }
    (tmp_path / "lib").mkdir()
    for name, source in sources.items():
        (tmp_path / name).write_text(source)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    monkeypatch.setattr(linking, "FOLDER", tmp_path)

    def output():
        return subprocess.check_output(["node", tmp_path / "page.js"], text=True)

    assert output() == "first 1\n2\n3\n"
    script, part = scripts_of("page.js")
    (tmp_path / "page.js").write_text(script.replace("page.js?part=lib/lazy.js", "part.js"))
    (tmp_path / "part.js").write_text(part)
    assert output() == "first 1\n2\n3\n"


@pytest.mark.database("sqlite")
@pytest.mark.parametrize("encoding", ["br", "gzip"])
def test_a_pages_files_are_compressed_and_kept_for_good(kandev, task, encoding):
    addresses = set(re.findall(r'"(/static/[^"#]+)', kandev.page(f"/tasks/{task.id}").text))
    sizes = {}
    for address in addresses:
        answer = requests.get(kandev.url + address, headers={"Accept-Encoding": encoding}, timeout=60)
        assert (answer.headers["Content-Encoding"], answer.ok) == (encoding, True)
        assert "immutable" in answer.headers["Cache-Control"]
        sizes[address] = int(answer.headers["Content-Length"])
    [script] = [size for address, size in sizes.items() if address.endswith(".js")]
    assert script <= 50_000


@pytest.mark.database("sqlite")
@pytest.mark.parametrize("part", ["../pyproject.toml", "/etc/passwd", "js/none.js", "logo.svg"])
def test_a_lazy_part_is_one_of_the_static_scripts(kandev, part):
    assert kandev.page(f"/static/any/js/pages/home.js?part={part}").status_code == 404
