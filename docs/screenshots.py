"""Takes the screenshots in these docs, on a new installation with the built-in model and the sample collection."""

from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.chromium import launch_chromium
from tests.conftest import PASSWORD
from tests.servers import Instance

FOLDER = Path(__file__).with_name("screenshots")


def say(page: Page, text: str) -> None:
    page.goto("/")
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")
    page.wait_for_selector(".from-assistant:not([aria-busy])")


def shoot(page: Page, name: str) -> None:
    page.wait_for_timeout(1500)
    page.screenshot(path=FOLDER / f"{name}.png")


def main() -> None:
    with Instance() as instance, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        page = browser.new_page(base_url=instance.start().url, viewport={"width": 1280, "height": 720})
        page.set_default_timeout(600_000)
        page.goto(instance.link)
        for field, value in [("username", "student"), ("password", PASSWORD), ("again", PASSWORD)]:
            page.fill(f"[name={field}]", value)
        page.keyboard.press("Enter")
        page.wait_for_selector("#composer")
        page.goto("/library/")
        page.get_by_role("button", name="sample").click()
        say(page, "I live in Leeds and I study biology. I'm allergic to peanuts.")
        page.get_by_text("Remembered").first.wait_for()
        say(page, "What is interleaving?")
        page.locator(".from-assistant [hx-get*='/citations/']").first.click()
        shoot(page, "chat")
        page.goto("/memories/")
        shoot(page, "memories")
        page.set_viewport_size({"width": 390, "height": 720})
        page.goto("/study/")
        page.get_by_role("button", name="Quiz").first.click()
        page.locator(".question").wait_for()
        shoot(page, "quiz")
        page.set_viewport_size({"width": 1280, "height": 720})
        code = "from docs.sample_class import print_progress_page; print_progress_page()"
        page.goto(instance.command("shell", "-v0", "-c", code).strip())
        shoot(page, "class")


main()
