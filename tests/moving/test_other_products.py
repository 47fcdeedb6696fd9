"""Chats from ChatGPT and Open WebUI, and pasted memories."""

import io
import json
import tracemalloc
import zipfile

import pytest

from companion.moving import importing
from companion.moving.json_items import json_items
from companion.moving.pasting import add_pasted
from tests.documents import make_zip
from tests.moving.samples import CHATGPT, OPEN_WEBUI, node, said

pytestmark = pytest.mark.django_db


def test_the_right_branch_comes_in_once_a_broken_one_is_reported_and_learning_is_on_request(
    bring, owner, work_off, known
):
    job = bring(owner, [CHATGPT, {"title": "Bad", "mapping": 3}, OPEN_WEBUI])
    again = bring(owner, make_zip({"conversations.json": json.dumps([CHATGPT])}))
    assert said(owner) == [("Moving", ["I live in Bern.", "Kept."]), ("Theirs", ["Hi", "Ho"])]
    assert owner.conversations.first().created_at.year == 2023 and "“Bad”" in job.skipped[0] and again.already_here == 1
    assert known() == []
    importing.learn_from(job)
    work_off()
    assert known() == ["I live in Bern."]


def test_chatgpts_marks_leave_the_names_and_links_that_they_stood_for(bring, owner):
    marked = (
        '<entity|["city","Bern","capital of Switzerland"]> lies on the <entity|Aare>.<cite|turn0search1|turn0news2> '
        'See <url|the map|https://example.org/map> or <url|this page|turn0search1>.<image_group|{"layout":"grid"}>'
    ).translate(str.maketrans("<>|", "\ue200\ue201\ue202"))
    bring(owner, [{"title": "Marks", "mapping": {"a": node(None, "assistant", marked)}}])
    assert said(owner) == [("Marks", ["Bern lies on the Aare. See [the map](https://example.org/map) or this page."])]


def test_chatgpts_export_is_found_inside_the_privacy_portals_zip(bring, owner):
    inner = make_zip({"conversations-000.json": json.dumps([CHATGPT])})
    uploaded = make_zip({"conversations.json": "a file of the user's own"})
    folder = "User Online Activity"
    outer = make_zip({f"{folder}/Conversations__1f-chatgpt-0001.zip": inner, f"{folder}/Files__1f-0001.zip": uploaded})
    assert bring(owner, outer).status == "ready" and said(owner) == [("Moving", ["I live in Bern.", "Kept."])]


def test_an_inner_zip_that_would_fill_the_disk_is_refused(bring, owner):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Conversations.zip", bytes(1 << 20))
    assert "too large" in bring(owner, file.getvalue()).error


def test_open_webuis_replies_are_read_from_their_output(bring, owner):
    def item(kind, text):
        return {"type": kind, "content": [{"type": "output_text", "text": text}]}

    searched = {"type": "function_call_output", "output": [{"type": "input_text", "text": "Results"}]}
    output = [item("reasoning", "Hm."), item("message", "One moment."), searched, item("message", "Ho")]
    older = {"role": "assistant", "content": '<details type="reasoning" done="true">Hm.</details>\nHum'}
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "", "output": output}, older]
    bring(owner, [{"title": "New", "chat": {"messages": messages}}])
    assert said(owner) == [("New", ["Hi", "One moment.\n\nHo", "Hum"])]


def test_a_large_export_is_read_in_little_memory():
    file = io.BytesIO(json.dumps([{"text": "x" * 50_000}] * 600).encode())
    tracemalloc.start()
    count = sum(1 for _ in json_items(file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 600 and peak < 8 << 20


def test_a_pasted_list_loses_its_decoration_and_its_secrets(owner, known):
    added, refused = add_pasted(
        owner, "Memories:\n1. [2024-05-01]. User likes figs\n\n- The user's password is hunter2hunter2"
    )
    assert (added, known()) == (1, ["Likes figs"]) and refused[0].startswith("Line 4")
