import re
import subprocess

import pytest
import requests

from kandev.core.static_files import FOLDER


def test_the_built_scripts_match_their_sources(tmp_path):
    def scripts_in(folder):
        return {file.name: hash(file.read_text()) for file in folder.iterdir()}

    subprocess.run([FOLDER.parent / "bin/bundle.mjs", tmp_path], check=True)
    assert scripts_in(FOLDER / "built") == scripts_in(tmp_path), "run bin/bundle.mjs"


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
