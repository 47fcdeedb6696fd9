import pytest
from playwright.sync_api import expect

from tests.tutor.conftest import BOOK

pytestmark = pytest.mark.browser


def test_on_a_phone_the_map_leads_by_keyboard_to_a_lesson_that_its_buttons_steer(page, site, token):
    api = {"Authorization": f"Bearer {token}"}
    shelf = page.request.post("/api/v1/collections", data={"name": "Waterways"}, headers=api).json()["id"]
    file = {"name": "rivers.md", "mimeType": "text/markdown", "buffer": BOOK.encode()}
    page.request.post(f"/api/v1/collections/{shelf}/documents", multipart={"file": file}, headers=api)
    page.goto(f"/library/collections/{shelf}/")
    expect(page.get_by_text("2 passages").first).to_be_visible()

    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(f"/study/map/?collection={shelf}")
    assert page.locator(".main").evaluate("main => main.scrollWidth <= main.clientWidth")
    page.locator("summary", has_text="Flow").focus()
    for key in ("Enter", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Question 1:").first).to_be_visible()
    page.get_by_role("button", name="Move on").click()
    expect(page.get_by_text("Question 2:").first).to_be_visible()
    page.get_by_role("button", name="Sum up").click()
    expect(page.get_by_text("We will leave it there.").first).to_be_visible()
    page.request.delete(f"/api/v1/collections/{shelf}", headers=api)
