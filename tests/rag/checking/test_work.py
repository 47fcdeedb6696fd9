import html
import random
import re

import pytest

from companion.accounts.tokens import issue_token
from inference.errors import ModelError
from rag.collections import restrict_collection
from tests.conftest import ApiClient

pytestmark = pytest.mark.django_db

SOURCE = "The sluice lowers the pond at night. The mill grinds barley."
ESSAY = "# Ponds\n\nThe mill grinds barley. The sluice raises the pond at night.\n- Otters juggle pebbles beside warm rivers.\n"


@pytest.fixture
def document(shelve):
    return shelve({"pond.md": SOURCE})["pond.md"]


def verify(client, text, **body):
    return client.post("/verify", {"text": text, **body}).json()["sentences"]


def test_each_sentence_is_marked_with_the_sources_words(document, api, owner):
    found = verify(api(owner), ESSAY)
    assert [(one["text"], one["verdict"], [cited["quote"] for cited in one["citations"]]) for one in found] == [
        ("# Ponds\n\n", "unchecked", []),
        ("The mill grinds barley. ", "supported", ["The mill grinds barley."]),
        ("The sluice raises the pond at night.\n", "contradicted", ["The sluice lowers the pond at night."]),
        ("- Otters juggle pebbles beside warm rivers.\n", "unsupported", []),
    ]
    assert found[1]["citations"][0]["document_id"] == document.pk


def test_a_title_is_no_claim_but_an_unpunctuated_note_is(document, api, owner):
    assert verify(api(owner), "The mill\nThe mill grinds barley.")[0]["verdict"] == "unchecked"
    assert verify(api(owner), "mill grinds barley\nsluice lowers pond")[0]["verdict"] == "supported"


def test_the_sentences_are_always_the_whole_text(document, api, owner):
    pieces = [
        *"\n \t.?|$`*>-#:。",
        "\n\n",
        "\r\n",
        "```",
        "$$",
        "1. ",
        "**",
        "The mill",
        " grinds",
        "12,5",
        "水",
        "\\[",
    ]
    chance, client = random.Random(0), api(owner)
    for _ in range(150):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 25)))
        if text.strip():
            assert "".join(one["text"] for one in verify(client, text)) == text


def test_only_what_the_user_may_read_is_used(document, api, owner, outsider, signed_in):
    restrict_collection(document.collection, [owner.groups.create(name="Class")])
    text, named = "The mill grinds barley.", [document.collection_id]
    assert verify(api(owner), text, collections=named)[0]["verdict"] == "supported"
    assert verify(api(owner), text, collections=[])[0]["verdict"] == "unsupported"
    assert verify(api(outsider), text) == [{"text": text, "verdict": "unsupported", "citations": [], "nearest": []}]
    assert api(outsider).post("/verify", {"text": text, "collections": named}).status_code == 404
    assert "Supported" not in signed_in(outsider).post("/check/sentences/", {"text": text, "collection": named}).text


def test_a_read_only_token_may_check_and_nothing_is_stored(document, owner, tables_holding):
    assert verify(ApiClient(issue_token(owner, "viewer", read_only=True)), ESSAY)
    assert tables_holding("juggle") == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "no text"), ("a" * 20_001, "20,000 characters"), ("It grinds. " * 301, "300 sentences")],
    ids=["empty", "characters", "sentences"],
)
def test_a_refusal_names_its_cause_before_any_model_runs(document, api, owner, signed_in, entailment, text, cause):
    answer, page = (
        api(owner).post("/verify", {"text": text}),
        signed_in(owner).post("/check/sentences/", {"text": text}),
    )
    assert (answer.status_code, page.status_code) == (400, 422)
    assert cause in answer.json()["detail"] and cause in page.text and not entailment.seen


def test_without_the_model_nothing_is_supported_and_the_cause_is_given(document, api, owner, signed_in, entailment):
    entailment.error = ModelError("The model is away.")
    answer = api(owner).post("/verify", {"text": SOURCE}).json()
    assert {one["verdict"] for one in answer["sentences"]} == {"unchecked"}
    assert answer["problem"] == "The model is away."
    assert "The model is away." in signed_in(owner).post("/check/sentences/", {"text": SOURCE}).text


def test_the_page_goes_through_a_text_in_steps_and_links_to_the_source(document, owner, signed_in, monkeypatch):
    monkeypatch.setattr("rag.checking.views.SECONDS_AT_A_TIME", 0)
    client, form, pages = signed_in(owner), {"text": ESSAY + '<b a="1">Bold</b>'}, []
    while form:
        pages.append(client.post("/check/sentences/", form).text)
        form = {name: html.unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', pages[-1])}
    shown = "".join(pages)
    assert re.findall(r'data-verdict="(\w+)"', shown)[:4] == ["unchecked", "supported", "contradicted", "unsupported"]
    assert "Checked 2 of 5" in pages[1] and "5 sentences" in pages[4] and "<b a=" not in shown
    assert "<mark>The mill grinds barley.</mark>" in client.get(re.search(r'hx-get="([^"]+)"', shown)[1]).text
