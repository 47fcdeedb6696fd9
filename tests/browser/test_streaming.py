import pytest
from playwright.sync_api import expect

from tests.browser.conftest import send
from tests.live import COUNTING

pytestmark = pytest.mark.browser


@pytest.fixture
def text(page):
    return page.locator(".from-assistant .prose").last


def test_a_reload_shows_the_text_so_far_and_the_end_is_exact(page, text):
    send(page, "Count")
    expect(text).to_contain_text("n30 ")
    assert "n0 n1" in page.reload().text()
    expect(text).to_have_text(COUNTING)


def test_stop_works_from_another_tab_ends_the_call_and_keeps_the_text(page, text, provider):
    provider.hung_up.clear()
    send(page, "Count on and on")
    expect(text).to_contain_text("n3 ")
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped")).to_be_visible()
    assert provider.hung_up.wait(20)
    expect(text).to_contain_text("n3 ")
    expect(text).not_to_contain_text("done")


def test_after_a_dropped_socket_the_screen_equals_the_database(page, text):
    page.add_init_script(
        "window.sockets = []; WebSocket = class extends WebSocket { constructor(...all) { super(...all); sockets.push(this) } }"
    )
    send(page, "Count")
    expect(text).to_contain_text("n3 ")
    page.evaluate(
        "const [s] = sockets; const closed = s.onclose; s.onclose = null; s.close(); setTimeout(() => closed({code: 1006}), 7000)"
    )
    expect(text).to_have_text(COUNTING)
    assert page.evaluate("sockets.length") == 2


def test_scrolling_up_during_a_stream_is_left_alone(page, text):
    send(page, "Count slowly")
    expect(text).to_contain_text("n50")
    page.evaluate("document.getElementById('thread').scrollTop = 100")
    expect(text).to_contain_text("n149")
    assert page.evaluate("document.getElementById('thread').scrollTop") == 100


def test_a_draft_survives_a_reload(page):
    page.get_by_role("textbox", name="Message").fill("Half a thought")
    page.reload()
    expect(page.get_by_role("textbox", name="Message")).to_have_value("Half a thought")


def test_signing_out_closes_the_socket(page, text):
    send(page, "Count")
    expect(text).to_contain_text("n3 ")
    other = page.context.new_page()
    other.goto("/")
    other.get_by_text("teacher").click()
    other.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("you signed out")).to_be_visible()
