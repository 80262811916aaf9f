import re
import socket
import subprocess

import pytest
from babel.messages import pofile
from playwright.sync_api import expect

from kandev.core.languages import FOLDER
from kandev.core.settings import ROOT
from tests.support import captures
from tests.support.client import eventually, ok
from tests.support.pages import DESKTOP, button

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
# What a translation must carry over unchanged: placeholders, tags and commands.
FIXED = re.compile(r"%\(\w+\)[\w.]*?[sdfg]|\{\w+\}|<code>.*?</code>|</?\w+>|`[^`]+`")


def messages_in(path):
    with path.open("rb") as file:
        return {message.id: message for message in pofile.read_po(file) if message.id}


def faults_of(message):
    source, texts = (
        (message.id[1], message.string) if message.pluralizable else (message.id, [message.string])
    )
    for text in texts:
        if not text or message.fuzzy or text == source:
            yield "untranslated"
        elif sorted(FIXED.findall(text)) != sorted(FIXED.findall(source)):
            yield "other placeholders"


@pytest.fixture(scope="module")
def strings(tmp_path_factory):
    extracted = tmp_path_factory.mktemp("strings") / "kandev.pot"
    subprocess.run([ROOT / "bin/translations", extracted], check=True)
    return messages_in(extracted)


@pytest.mark.parametrize("catalog", sorted(FOLDER.glob("*.po")), ids=lambda path: path.stem)
def test_every_string_is_translated(strings, catalog):
    translated = messages_in(catalog)
    assert set(translated) == set(strings), "run bin/translations, and translate what it adds"
    assert [(key, fault) for key, message in translated.items() for fault in faults_of(message)] == []


@pytest.mark.parametrize(
    ("text", "faults"),
    [("%(num)d 个文件", []), ("", ["untranslated"]), ("%(count)d 个文件", ["other placeholders"])],
)
def test_the_check_sees_a_missing_or_broken_translation(text, faults):
    assert list(faults_of(pofile.Message("%(num)d files", text))) == faults


def test_the_browser_s_first_known_language_is_chosen(kandev):
    def language_for(header):
        return re.search(r'<html lang="(.*?)"', kandev.page("/", **{"Accept-Language": header}).text)[1]

    wanted = {
        "zh-CN,en;q=0.8": "zh-Hans",
        "ZH-hans-SG": "zh-Hans",
        "fr,zh;q=0.5,en;q=0.4": "zh-Hans",
        "en-GB,zh;q=0.9": "en",
        "zh;q=0,fr": "en",
        "*": "en",
        ";;,q=": "en",
    }
    assert {header: language_for(header) for header in wanted} == wanted


def test_programs_and_commands_get_english_whatever_the_browser_speaks(kandev):
    assert kandev.page("/", **CHINESE).ok
    assert kandev.request("GET", "/tasks/none", headers=CHINESE).json()["error"].startswith("没有这个任务")
    assert kandev.request("GET", "/tasks/none").json()["error"].startswith("There is no such task")
    assert "There is no such task" in kandev.command("feedback", "list", "none").stderr


@pytest.mark.slow
def test_notices_are_in_the_language_of_the_owner_s_last_page_also_after_a_restart(serve, agent):
    agent.plays([{"result": {"stopReason": "refusal"}}])
    server = serve()
    assert server.page("/", **CHINESE).ok
    # A stranger's visit changes nothing.
    server.page("/", **{"Accept-Language": "en", "Authorization": "Bearer wrong"})
    server.process.terminate()
    server.process.wait()
    session = serve().new_task().new_session("scripted")
    ok(session.send("Go"))
    assert eventually(lambda: session.messages(type="status"))[0]["content"] == "智能体拒绝继续。"


def test_a_chinese_browser_gets_a_chinese_workbench_and_the_agent_the_same_prompt(
    kandev, task, session, visit
):
    page = visit(kandev, f"/tasks/{task.id}", DESKTOP | {"locale": "zh-CN"})
    task.add(captures.element(comment="标题有错字"))
    expect(page.get_by_text("1 条反馈").first).to_be_visible()
    page.get_by_role("textbox", name="消息").fill("请修改")
    page.get_by_role("button", name="发送", exact=True).click()
    expect(page.get_by_text("正在等待").first).to_be_visible()
    assert session.messages()[0]["content"].startswith("请修改\n\n### Web Preview Feedback")
    button(page, "分享").first.click()
    expect(page.get_by_role("button", name="预览并下载")).to_be_visible()


def test_a_preview_s_own_pages_are_in_the_owner_s_language(kandev, task, visit):
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    preview = ok(task.request("POST", "/previews", {"url": f"http://localhost:{port}"}))
    page = visit(kandev, f"/tasks/{task.id}?preview={preview['id']}", DESKTOP | {"locale": "zh-CN"})
    expect(page.frame_locator("iframe").get_by_role("heading")).to_have_text(f"正在等待 localhost:{port}")
