from playwright.sync_api import expect

from tests.support.client import ok


def test_a_conversation_is_previewed_published_and_revoked(kandev, session, github, visit):
    ok(session.send("Fix the heading"))
    page = visit(kandev, f"/tasks/{session.task.id}")
    page.get_by_role("button", name="Share").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("Fix the heading")
    expect(dialog).to_contain_text("@octocat")
    page.get_by_role("button", name="Publish to GitHub Gist").click()
    dialog.get_by_role("button", name="Copy").click()
    assert "Fix the heading" in github.files()["share.html"]
    dialog.get_by_role("button", name="Revoke").click()
    expect(dialog.get_by_role("button", name="Revoke")).to_have_count(0)
    assert github.gists == {}
