import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_a_pasted_text_is_refused_with_the_reason_or_checked_to_its_end(page):
    page.get_by_role("link", name="Check my work").click()
    box, check = page.get_by_label("Your text"), page.get_by_role("button", name="Check", exact=True)
    box.fill("a" * 20_001)
    check.click()
    expect(page.get_by_role("alert")).to_contain_text("20,000 characters at most")
    box.fill("\n".join(f"Zebras knit {count} <b>scarves</b>." for count in range(100, 130)))
    check.click()
    expect(page.get_by_text("30 sentences", exact=True)).to_be_visible()
    expect(page.locator(".checked")).to_have_count(30)
    expect(page.locator(".checked").last).to_contain_text("Zebras knit 129 <b>scarves</b>.")
