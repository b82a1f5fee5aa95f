import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def add(stack):
    """Adds a note behind the page's back."""
    token = stack.run("token", "create", "--role", "admin", "--name", "polling").stdout.strip()

    def add_note(page, name):
        note = {"name": name, "mimeType": "text/plain", "buffer": f"The tide turns, says {name}.".encode()}
        headers = {"Authorization": f"Bearer {token}"}
        assert page.request.post("/api/v1/documents", multipart={"file": note}, headers=headers).status == 201
        expect(page.get_by_role("row", include_hidden=True).filter(has_text=name)).to_contain_text("Embedded")

    return add_note


def test_polling_disturbs_no_typing_focus_selection_or_dialog(page_as, add):
    page = page_as("admin")
    add(page, "first.txt")
    page.get_by_label("Words in the title").fill("half a wor")
    link = page.get_by_role("link", name="first.txt")
    link.focus()
    link.select_text()
    add(page, "second.txt")
    expect(link).to_be_focused()
    assert page.evaluate("getSelection().toString()") == "first.txt"
    expect(page.get_by_label("Words in the title")).to_have_value("half a wor")

    page.get_by_role("button", name="Add documents").press("Enter")
    page.get_by_label("Tags").fill("unfinis")
    add(page, "third.txt")
    expect(page.get_by_label("Tags")).to_be_focused()
    expect(page.get_by_label("Tags")).to_have_value("unfinis")


def test_a_lost_connection_and_an_expired_sign_in_are_shown(page_as, console_errors):
    page = page_as("reviewer")
    page.context.set_offline(True)
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    page.context.set_offline(False)
    expect(page.get_by_text("The connection is lost")).to_have_count(0)
    page.context.clear_cookies()
    page.get_by_role("link", name="Sign in again").click()
    expect(page.get_by_label("Password")).to_be_visible()
    expected = ("ERR_INTERNET_DISCONNECTED", "401", "htmx:sendError", "htmx:afterRequest")
    console_errors[:] = [error for error in console_errors if not any(part in error for part in expected)]
