"""An admin's journey from a file to its text, with real workers and no reload."""

import threading

from playwright.sync_api import expect

from tests import samples
from tests.site import Site


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def row(page, title):
    return page.get_by_role("row").filter(has_text=title)


def submit(page):
    page.get_by_role("button", name="Add", exact=True).click()


def test_files_and_an_address_become_ready_and_a_failed_one_is_mended(page_as):
    page, loads, release = page_as("admin"), [], threading.Event()
    page.on("load", loads.append)

    def held_back(handler):
        release.wait(30)
        handler.send_response(200)
        handler.send_header("Content-Type", "text/plain")
        handler.end_headers()
        handler.wfile.write(b"Neap tides follow the quarter moon.")

    page.get_by_role("button", name="Add documents").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    scan = samples.scanned_pdf("The harbour closes at low water.")
    chooser.value.set_files([file("harbour.pdf", scan), file("broken.pdf", scan[:200])])
    with Site() as site:
        page.get_by_label("Web addresses").fill(site.handle("/neaps.txt", held_back))
        page.get_by_label("Tags").fill("coast")
        submit(page)
        expect(page.get_by_text("Added 3 documents.")).to_be_visible()
        expect(row(page, "neaps").locator(".badge")).to_have_text(["Fetching", "Not read", "Needs text"])
        release.set()
        expect(row(page, "neaps").locator(".badge")).to_have_text(["Fetched", "Ready", "Embedded"])
    expect(row(page, "harbour.pdf").locator(".badge")).to_have_text(["Stored", "Ready", "Embedded"])

    broken = row(page, "broken.pdf")
    expect(broken.locator(".why")).to_contain_text("PDF")
    broken.get_by_role("button", name="New source").click()
    page.get_by_label("File", exact=True).set_input_files(file("whole.pdf", samples.text_pdf("All is well again.")))
    page.get_by_role("button", name="Use this source").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(broken.locator(".badge")).to_have_text(["Stored", "Ready", "Embedded"])
    assert loads == []

    page.get_by_role("link", name="harbour.pdf").click()
    expect(page.locator(".prose")).to_have_text("The harbour closes at low water.")
    page.get_by_role("button", name="Rename or tag").click()
    page.get_by_role("textbox", name="Title").fill("Harbour notice")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Harbour notice")


def test_a_documents_text_appears_on_its_open_page(page_as):
    page = page_as("admin")
    with Site() as site:
        page.get_by_role("button", name="Add documents").click()
        page.get_by_label("Web addresses").fill(site.url("/late.txt"))
        submit(page)
        row(page, "late.txt").get_by_role("link").click()
        expect(page.get_by_role("alert")).to_contain_text("404")
        expect(page.get_by_text("No text yet")).to_be_visible()
        site.serve("/late.txt", "Better late than never.", headers={"Content-Type": "text/plain"})
        page.get_by_role("button", name="Retry").click()
        expect(page.locator(".prose")).to_have_text("Better late than never.")


def test_a_dropped_folder_is_added_without_its_hidden_files(page_as, tmp_path):
    (tmp_path / "inner").mkdir()
    for name in ("outer.txt", "inner/nested.txt", ".DS_Store"):
        (tmp_path / name).write_text(f"The tide turns twice a day, says {name}.")
    page = page_as("admin")
    # Playwright cannot drop from the disk, but Chromium's own protocol can.
    chromium = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        chromium.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 300, "data": dragged})
    expect(page.get_by_text("2 chosen")).to_be_visible()
    submit(page)
    expect(row(page, "nested.txt")).to_be_visible()
    expect(row(page, "outer.txt")).to_be_visible()


def test_a_refused_address_stays_in_the_dialog_with_its_reason(page_as, console_errors):
    page = page_as("admin")
    page.get_by_role("button", name="Add documents").click()
    page.get_by_label("Web addresses").fill("not an address")
    submit(page)
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_contain_text("must start with http")
    assert "422" in console_errors.pop()
