import gzip

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.conftest import ask_anew, send

pytestmark = pytest.mark.browser

PAGES = """/ /chats/ /check/ /library/ /memories/ /memories/summaries/ /memories/tidy/ /conclusions/ /study/ /study/progress/ /study/map/ /study/cards/
/study/plans/ /study/plans/new/ /personas/ /personas/1/ /account /account/single-sign-on /manage/single-sign-on
/account/password /account/two-factor /account/data /account/tokens /manage/people /manage/models /manage/connectors /manage/usage /manage/backups /manage/settings"""
PAGES += " /manage/people/1 /manage/groups /manage/collections /manage/log"


def test_no_page_has_a_serious_accessibility_finding_in_either_theme(page):
    findings = set()

    def examine():
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            for found in Axe().run(page).response["violations"]:
                if found["impact"] in ("serious", "critical"):
                    findings.add((page.url, found["id"], found["nodes"][0]["html"][:120]))

    page.evaluate("htmx.ajax('POST', '/library/collections/sample/')")
    expect(page.get_by_text("passages")).to_have_count(2)
    examine()
    page.get_by_role("link", name="studying.md").click()
    examine()
    ask_anew(page, "What is interleaving?").locator("button.marker").first.click()
    send(page, "I keep ferrets.")
    expect(page.get_by_text("Remembered:")).to_be_visible()
    examine()
    page.goto("/study/")
    # Other tests leave collections whose documents are too short to be asked about.
    sample = page.get_by_role("navigation", name="Collections").get_by_role("link", name="Sample")
    if sample.count():
        page.goto(f"/study/{sample.get_attribute('href')}")
    page.locator("section.topics").get_by_role("button", name="Quiz").first.click()
    page.locator(".question").wait_for()
    examine()
    page.get_by_role("button", name="Skip").click()
    expect(page.get_by_text("Skipped.")).to_be_visible()
    examine()
    for path in PAGES.split():
        assert page.goto(path).ok
        examine()
    page.evaluate("htmx.ajax('POST', '/memories/forget-everything/')")
    page.wait_for_load_state()
    page.context.clear_cookies()
    page.goto("/sign-in")
    examine()
    assert findings == set()


def test_a_chat_loads_little_script_all_its_own_and_can_be_installed(page, site):
    ask_anew(page, "שלום עולם")
    responses = []
    page.on("response", lambda response: responses.append(response))
    page.reload()
    scripts = [page.request.get(one.url).body() for one in responses if one.request.resource_type == "script"]
    assert 10_000 < sum(len(gzip.compress(script)) for script in scripts) < 150_000
    assert all(one.url.startswith(site.url) for one in responses)
    assert page.locator(".bubble").evaluate("bubble => getComputedStyle(bubble).direction") == "rtl"
    problems = page.context.new_cdp_session(page).send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {problem["errorId"] for problem in problems} <= {"in-incognito"}
