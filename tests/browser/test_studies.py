from playwright.sync_api import expect

from tests import samples
from tests.browser.screens import begin_experiment, press
from tests.end_to_end.live import Live

OLD = "Volunteers are paid ten euros for each visit."
NEW = "Volunteers are paid twelve euros for each visit."


def test_a_document_is_replaced_under_a_run_and_then_decommissioned(stack, page_as):
    with Live(stack) as live:
        document = live.settled(live.add(samples.text_pdf(OLD), "pay rules.pdf"))
        live.settled(live.add(b"", "pay scale.txt"))
    page = page_as("admin")

    begin_experiment(page, "Pay study", "pay rules.pdf")
    page.get_by_label("Words in the title").fill("scale")
    expect(page.locator("#choices")).to_contain_text("No other attachable document matches")
    expect(page.locator("#choices")).to_contain_text("Its latest extraction failed.")
    press(page, "Attach the ticked documents")
    press(page, "Start a run…")
    press(page, "Start the run")
    press(page, "Make a key")
    assert page.get_by_label("The new key").input_value().startswith("cm_")

    page.goto(f"/documents/{document['id']}")
    expect(page.get_by_alt_text("Page 1 of the original")).not_to_have_js_property("naturalWidth", 0)
    press(page, "Replace…")
    page.get_by_label("File").set_input_files({"name": "new.txt", "mimeType": "text/plain", "buffer": NEW.encode()})
    press(page, "Use this source")
    expect(page.locator("#summary")).to_contain_text("The swap waits for 1 run")
    press(page, "See what changes")
    expect(page.locator("#changes ins")).to_contain_text(NEW)
    page.keyboard.press("Escape")

    page.locator("#replacement").get_by_role("link", name="Pay study: Run 1").click()
    press(page, "Finish…")
    press(page, "Finish the run")
    press(page, "pay rules.pdf")
    expect(page.locator("#version-2")).to_contain_text("Live")

    press(page, "Decommission…")
    press(page, "Pay study")
    press(page, "Detach")
    page.goto(f"/documents/{document['id']}/decommission")
    page.get_by_label("Type its title to confirm").fill("pay rules.pdf")
    press(page, "Decommission")
    expect(page.get_by_text("The document was decommissioned.")).to_be_visible()
