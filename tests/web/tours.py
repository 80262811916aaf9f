"""Every screen and state, as tours that yield at each stop. They name no control, so any language will do."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect

from kandev.core.settings import ROOT
from tests.agents import offers
from tests.review.folders import repository, write
from tests.support import captures
from tests.support.agents import configure
from tests.support.apps import free_port
from tests.support.client import Task, eventually, ok
from tests.support.marking import Marking
from tests.support.pages import wait_until_live
from tests.transcripts.samples import CLAUDE, lines
from tests.web.checks import LONG

ANSWER = """The headline had a **typo**, and `.cta` had too little contrast.

| File | Change |
|---|---|
| `index.html` | Spelling |

```css
.cta { color: white; } /* 7.1 to 1 */
```
"""
NESTED = " " * 24 + '<Button variant="primary" onClick={() => addToCart(product.id, quantity)}>%s</Button>\n'
DIFF = {"type": "diff", "path": "src/Card.jsx", "oldText": NESTED % "Buy", "newText": NESTED % "Add to cart"}
EDIT = {"toolCallId": "edit", "title": "Edit Card.jsx", "kind": "edit", "content": [DIFF]}
STEPS = {"Find the card": "completed", "Reword its button": "in_progress", "Run the tests": "pending"}


@dataclass
class Tour:
    page: object
    kandev: object
    agent: object
    github: object

    def open(self, task):
        self.page.goto(f"{self.kandev.url}/tasks/{task.id}")
        wait_until_live(self.page)

    def press(self, selector, then=None):
        self.page.locator(selector).filter(visible=True).first.click()
        if then:
            self.see(then)

    def see(self, selector):
        expect(self.page.locator(selector).first).to_be_visible()

    def escape(self):
        self.page.keyboard.press("Escape")

    def pane(self, name):
        # On a desktop the conversation has no tab.
        self.page.locator(f".tab[data-shows={name}]").dispatch_event("click")

    def marking(self):
        return Marking(self.page, touch=self.page.evaluate("matchMedia('(pointer: coarse)').matches"))

    def shop(self, title="Polish the Fernhill site"):
        shutil.copytree(ROOT / "kandev/demo/site", self.kandev.workspace, dirs_exist_ok=True)
        return self.kandev.new_task(title)


def home(tour):
    page, kandev = tour.page, tour.kandev
    yield "empty"
    page.locator("[name=worktree]").check()
    page.locator("[name=path]").fill("/no/such/folder")
    tour.press(".task-form .primary", then=".task-form .error:not(:empty)")
    yield "refused folder"
    tour.press("[data-opens=import]")
    tour.press("#import-recent button", then="#import-recent :is(.empty, .rows)")
    yield "import"

    titles = ["Polish the Fernhill site", "修复结账页面的按钮对齐问题", LONG, "Old landing page"]
    tasks = [kandev.new_task(title) for title in titles]
    tasks[0].add(captures.element())
    ok(tasks[0].new_session().send("Go"))
    ok(tasks[3].request("PATCH", "", {"archived": True}))
    page.goto(kandev.url)
    wait_until_live(page)
    tour.press("#archived summary")
    yield "full"
    for name, opener, content in [
        ("new task", "[data-opens=new-task]", "#new-task"),
        ("task options", ".task-row [data-opens]", "#task-options form"),
        ("menu", "[data-opens=app-menu]", "#app-menu"),
    ]:
        tour.press(opener, then=content)
        yield name
        tour.escape()
    page.keyboard.press("?")
    tour.see("#shortcuts")
    yield "shortcuts"
    tour.escape()
    tour.press("[data-opens=app-menu]")
    tour.press("[data-opens=phone]", then="#phone-links p")
    yield "phone login"

    for name, path in [("no shares", "/shares"), ("error page", "/tasks/none")]:
        page.goto(kandev.url + path)
        yield name
    page.goto(f"{kandev.url}/settings/github")
    tour.see(".github-account")
    yield "settings"
    tour.press("[data-opens=app-menu]")
    tour.press("#app-menu [hx-delete]", then="[name=token]")
    page.locator("[name=token]").fill("wrong")
    tour.press("form .primary", then=".error:not(:empty)")
    yield "login"


def marking(tour):
    page, task = tour.page, tour.shop()
    tour.open(task)
    yield "no session"
    tour.press("#session-picker")
    yield "session menu"
    task.new_session()
    tour.open(task)
    tour.press("#connect summary")
    yield "hand-off"
    tour.pane("preview")
    tour.see("#preview-pages li")
    yield "launcher"
    mark = tour.marking()
    for name, address in [("waiting for the app", str(free_port())), ("refused address", "missing.html")]:
        page.locator("#preview-address").fill(address)
        page.keyboard.press("Enter")
        expect(mark.app.locator(".spinner")).to_be_visible()
        if name == "refused address":
            tour.see("#preview-problem .error")
        yield name
    page.locator("#preview-address").fill("index.html")
    page.keyboard.press("Enter")
    expect(mark.app.locator("#headline")).to_be_visible()
    tour.press("#annotate", then="#capture-modes")
    yield "nothing pending"
    tour.press("[data-mode=text]")
    tour.press("#mode-confirm", then="#mode-bar.failed")
    yield "nothing selected"
    tour.press("#mode-cancel")
    mark.app.locator("body").evaluate("console.error('TypeError: cart is undefined')")
    mark.element("#headline")
    tour.see("#draft")
    yield "element draft"
    mark.add("There is a typo in the headline")
    mark.region(".eyebrow", (240, 160))
    tour.press("#draft-blackout")
    yield "screenshot draft"
    mark.add("这里太挤了，请加一些留白")
    task.add(captures.text(comment="Spell it right", page_route="/cart"))
    tour.press("#annotate")
    tour.press(".comment [hx-get]", then="#feedback-panel .editor")
    yield "pending"
    tour.press("#preview_feedback-clear", then="#confirmation")
    yield "confirmation"
    tour.open(task)

    tour.pane("conversation")
    tour.press("#send", then=".delivery")
    yield "handed off"
    tour.press(".delivery [data-copy]", then="#unfinished-offer")
    file = tour.kandev.workspace / "index.html"
    file.write_text(file.read_text().replace("forgeting", "forgetting"))
    expect(mark.app.locator("#headline")).to_contain_text("forgetting")
    tour.press("#unfinished-offer button", then="#review-offer .outcome")
    yield "fixes to check"
    tour.press("#review-button", then=".review-item .sides img")
    tour.press("[data-follows-up]")
    yield "review"
    tour.press("#review-panel [data-closes]")
    tour.pane("changes")
    tour.see("#changes .diff")
    yield "changes"


def conversation(tour):
    page, task, agent = tour.page, tour.shop(), tour.agent
    steps = [{"content": text, "status": status, "priority": "medium"} for text, status in STEPS.items()]
    output = [{"type": "content", "content": {"type": "text", "text": "1 test failed\n" * 30}}]
    run = {"toolCallId": "run", "title": "npm test", "kind": "execute", "status": "failed", "content": output}
    turn = [
        {"sessionUpdate": "agent_thought_chunk", "content": {"type": "text", "text": "Start with the card."}},
        {"sessionUpdate": "plan", "entries": steps},
        ANSWER,
        {"sessionUpdate": "tool_call", **run},
        {"ask": EDIT},
        {"gate": "never"},
    ]
    commands = {"session/new": [offers.commands("compact", "review")]}
    agent.plays(turn, [{"exit": "Out of credit"}], session=offers.modes() | offers.models(), **commands)
    session = task.new_session("scripted").reaches("IDLE")
    tour.open(task)
    page.locator("#composer-text").fill("/")
    tour.see("#commands")
    yield "commands"
    page.locator("#composer-text").fill("")
    tour.press("#options-picker")
    yield "model and mode"
    tour.escape()

    ok(session.send("Reword the button", feedback=[task.add(captures.element())]))
    session.reaches("WAITING_FOR_INPUT")
    for text in ("Then run the tests", "And update the changelog"):
        ok(session.send(text))
    tour.see(".entry + .entry")
    yield "permission and queue"
    tour.press(".permission .primary")
    tour.press(".entry [hx-delete]", then="#cancelled")
    tour.press("#stop", then="#queued header button")
    tour.press(".message [data-status=failed] summary")
    yield "stopped"
    tour.press("#queued header button", then=".notice.failed")
    yield "agent failed"

    tour.pane("changes")
    tour.see("#changes .empty")
    yield "no changes"
    tour.pane("plan")
    yield "no plan"
    plan = "# Checkout\n\nKeep the cart as it is.\n\n1. Reword the button\n2. Ship `v2`"
    ok(task.request("PUT", "/plan", {"content": plan, "expected_version": 0}))
    task.add(captures.plan_comment(selected_text="Reword the button"), "plan_comments")
    tour.see("#plan-comments .comment")
    yield "plan"
    tour.press("#plan > .toolbar [hx-get]", then="#plan-editor textarea")
    yield "plan editor"


def sharing(tour):
    page, task, github = tour.page, tour.shop(), tour.github
    tour.agent.plays([ANSWER, {"sessionUpdate": "tool_call", "status": "completed", **EDIT}])
    session = task.new_session("scripted")
    feedback = [task.add(captures.element()), task.add(captures.screenshot(task.upload()))]
    ok(session.send(f"See {tour.kandev.workspace}/index.html, with ghp_{'aB3' * 12}", feedback=feedback))
    eventually(lambda: session.messages(type="tool_call"))
    tour.open(task)
    tour.press("#share-button", then="#share-publish")
    tour.press("#share-report summary")
    yield "preview"
    github.fails("POST", 500)
    tour.press("#share-publish", then=".share-footer .error")
    yield "failed"
    tour.press("#share-publish", then=".share-done")
    yield "published"
    tour.escape()
    tour.press("#share-count", then="#share-links a")
    yield "links"
    tour.escape()
    github.log_out()
    tour.press("#share-button", then="#share-notice")
    yield "no account"
    page.goto(f"{tour.kandev.url}/shares")
    yield "all shares"


def endings(tour):
    page, kandev, task = tour.page, tour.kandev, tour.shop()
    # With Claude Code there but not its adapter, the page offers to install that.
    (program := tour.github.gh.with_name("claude")).write_text("#!/bin/sh\nexit 1\n")
    program.chmod(0o700)
    task.new_session("claude")
    tour.open(task)
    tour.see("#session-status .primary")
    yield "install"
    configure(Path(kandev.environment["KANDEV_HOME"]), "opencode", tour.agent.command)
    tour.agent.plays(session=offers.config_options())
    task.new_session("opencode").reaches("IDLE")
    tour.open(task)
    tour.see("#session-status h2")
    yield "choose a model"
    page.route("http://shop.example/**", lambda route: route.fulfill(body="Shop"))
    tour.pane("preview")
    page.locator("#preview-address").fill("http://shop.example/")
    page.keyboard.press("Enter")
    expect(page.locator("#preview-notice")).not_to_be_empty()
    yield "remote app"
    tour.pane("conversation")
    ok(task.request("PATCH", "", {"archived": True}))
    tour.see(".archived-notice")
    yield "archived"
    ok(task.request("DELETE"))
    tour.see("#session-status [role=alert]")
    yield "deleted"
    imported = ok(kandev.request("POST", "/imports", files={"file": ("session.jsonl", lines(CLAUDE))}))
    page.goto(f"{kandev.url}/tasks/{imported['task_id']}")
    wait_until_live(page)
    yield "imported"
    page.locator("#socket").evaluate(
        "(socket) => socket.dispatchEvent(new CustomEvent('htmx:ws:close', { bubbles: true, detail: {} }))"
    )
    tour.see("#connection")
    yield "lost connection"


def long_words(tour):
    task = tour.shop(LONG)
    diff = {"type": "diff", "path": LONG, "oldText": "a", "newText": LONG}
    question = {"ask": {"toolCallId": "1", "title": LONG, "content": [diff]}}
    tour.agent.plays([f"{LONG}\n```js\nlet a = 1 // {LONG}\n```", question])
    session = task.new_session("scripted")
    ok(session.send(LONG, feedback=[task.add(captures.text())], attachment_ids=[task.upload(b"x", LONG)]))
    ok(session.reaches("WAITING_FOR_INPUT").send(LONG))
    ok(task.request("PUT", "/plan", {"content": LONG, "expected_version": 0}))
    task.add(captures.plan_comment(comment=LONG, selected_text=LONG), "plan_comments")
    task.add(captures.screenshot(task.upload(captures.png((1600, 900))), page_route=f"/{LONG}"))
    for _ in range(4):
        task.add(captures.text(comment=LONG, selected_text=LONG * 5))
    tour.open(task)
    yield "conversation"
    tour.press("#preview_feedback_refs")
    tour.press("#feedback-panel summary")
    yield "pending"
    tour.escape()
    tour.pane("plan")
    yield "plan"


def crowds(tour):
    page, kandev = tour.page, tour.kandev
    repository(kandev.workspace, {"index.html": "<h1 id=title>Shop</h1><a href=gone.html>Gone</a>"})
    created = ok(
        kandev.request("POST", "/tasks", {"title": "Rework", "path": str(kandev.workspace), "worktree": True})
    )
    task, folder = Task(kandev, created["id"]), Path(created["workspace_path"])
    task.new_session()
    write(folder, {f"src/features/checkout/components/summary/Line{n}.jsx": NESTED % n for n in range(120)})
    for number in range(100):
        task.add(captures.element(comment=f"Remark {number}", page_route=f"/page/{number // 30}"))
    tour.open(task)
    files = [
        {"name": name, "mimeType": "text/plain", "buffer": b"x"} for name in ("notes.txt", "设计稿说明.md")
    ]
    page.locator("#file-picker").set_input_files(files)
    tour.see("#uploads [data-id] + [data-id]")
    yield "uploads"
    tour.press("#preview_feedback_refs")
    yield "100 pending"
    tour.escape()
    tour.press("#heading button", then="#task-options [name=message]")
    yield "worktree"
    tour.escape()
    tour.pane("changes")
    tour.press(".changed-file summary", then="#changes .diff")
    yield "120 files"

    tour.pane("preview")
    page.locator("input[name=command]").fill("echo 'Cannot find module vite'; exit 3")
    page.keyboard.press("Enter")
    tour.see("#dev-server [data-state=FAILED]")
    yield "failed dev server"
    tour.press("#preview-pages button")
    mark = tour.marking()
    mark.element("#title")
    mark.comment.fill("One too many")
    tour.press("#draft-add", then="#draft .error")
    yield "refused draft"
    tour.press("#draft [data-closes]", then="#kept-draft")
    mark.app.locator("a").click()
    expect(mark.app.locator(".framed-notice")).to_be_visible()
    yield "missing page"

    folder.rename(folder.with_name("moved"))
    tour.open(task)
    tour.press("#draft-cancel")
    tour.pane("conversation")
    yield "lost folder"
    for number in range(60):
        kandev.new_task(f"Task {number}")
    page.goto(kandev.url)
    yield "60 tasks"
    page.locator("#task-search").fill("nothing like it")
    tour.see("#task-list .empty")
    yield "no match"
