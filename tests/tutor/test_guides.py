import pytest
from django.core.files.base import ContentFile

from common.errors import Refused
from companion.accounts.models import SiteSettings
from companion.ledger.models import Usage
from companion.tutor.guides import request_guide
from inference.errors import ModelError
from rag.documents import replace_document
from rag.models import Point, Summary
from rag.summaries.finding import embed_summaries
from rag.summaries.tree import outline
from tests.tutor.conftest import BOOK

pytestmark = pytest.mark.django_db


@pytest.fixture
def write(owner, signed_in, teacher, work_off):
    """write(url) asks for that guide, and gives its page."""
    client = signed_in(owner)

    def page_of(url):
        client.post(url, {"action": "carry on"})
        work_off()
        return client.get(url).text

    return page_of


def test_a_guide_has_its_four_parts_and_only_what_the_document_bears_out(book, write, teacher, outsider, signed_in):
    url = f"/study/guides/documents/{book.pk}/"
    teacher.answers = {
        "ideas": ["Heavy rain raises the level of every brook.", "Beavers build every waterfall."],
        "false": "Heavy rain lowers the level of every brook.",
    }
    page = write(url)
    assert all(part in page for part in ("Overview", "Key ideas", "<strong>Meander", "Heavy rain lowers"))
    assert "Beavers" not in page and "Glacier" not in page and "Write the guide" not in page
    assert all(point.quote in book.pages.get().text for point in Point.objects.all())
    assert "Key ideas" in signed_in(outsider).get(url).text


def test_a_belief_that_the_document_does_not_contradict_is_no_mistake(book, write):
    assert "Likely mistakes" not in write(f"/study/guides/documents/{book.pk}/")


def test_a_guide_carries_on_where_it_left_off(book, write, teacher, work_off):
    working = teacher.structured
    teacher.structured = lambda request: ModelError("Away.") if "Mouths" in teacher.prompts[-1] else working(request)
    assert "1 of 3" in write(f"/study/guides/documents/{book.pk}/")
    teacher.structured = working
    work_off()
    assert sum("\nFlow\n" in prompt for prompt in teacher.prompts) == 1 and book.summaries.filter(is_root=True).exists()


def test_a_summary_that_is_cut_short_is_not_kept(book, write, teacher):
    teacher.structured = lambda request: request.cancellation.cancel() or "{}"
    write(f"/study/guides/documents/{book.pk}/")
    assert teacher.requests and not Summary.objects.exists()


def test_a_changed_document_takes_its_summaries_with_it(book, write, work_off):
    assert "Overview" in write(f"/study/guides/collections/{book.collection_id}/")
    replace_document(book, "rivers.md", ContentFile(BOOK.replace("wide", "broad").encode()))
    work_off()
    assert not Summary.objects.exists() and "broad loop" in write(f"/study/guides/collections/{book.collection_id}/")


def test_a_long_document_is_summed_up_by_section_then_chapter(shelve):
    parts = [f"## Chapter {n}\n\n" + "".join(f"### Part {m}\n\nText {n} {m}.\n\n" for m in range(4)) for n in range(3)]
    nodes = outline(shelve({"long.md": "# Book\n\n" + "".join(parts)})["long.md"])
    assert [node.title for node in nodes if node.level] == ["Chapter 0", "Chapter 1", "Chapter 2", "Book"]


@pytest.mark.parametrize("has_tree", [False, True])
def test_a_chapter_is_summarised_from_all_its_files_and_no_other(shelve, write, ask, teacher, has_tree):
    texts = {"ch03_1.md": "Owls hunt mice.", "ch03_2.md": "Bats eat moths.", "ch13_1.md": "Eels swim far."}
    documents = shelve({name: f"# Life {name[2:6]}\n\n{text} Then comes a footnote." for name, text in texts.items()})
    if has_tree:
        teacher.answers = {"ideas": list(texts.values())}
        write(f"/study/guides/collections/{documents['ch03_1.md'].collection_id}/")
    ask("summarise chapter 3")
    prompt = teacher.prompts[-1]
    assert "Owls" in prompt and "Bats" in prompt and "Eels" not in prompt and ("footnote" in prompt) != has_tree


def test_a_question_that_spans_a_document_is_led_by_its_summary(shelve, write, ask, teacher):
    filler = "Rain fell on barns, fences, ponds, gates, lanes, hills, woods and farms. "
    facts = ["Owls hunt.", "Bats feed.", "Eels swim."]
    text = "".join(f"## Part {n}\n\n{fact} {filler}\n\n" for n, fact in enumerate(facts))
    document = shelve({"1.md": text})["1.md"]
    teacher.answers = {"ideas": facts}
    write(f"/study/guides/documents/{document.pk}/")
    question = "How do owls hunt, bats feed and eels swim?"
    ask(question, temporary=True)
    assert "Owls" not in teacher.prompts[-1]
    embed_summaries()
    ask(question, temporary=True)
    assert all(fact in teacher.prompts[-1] for fact in facts)


def test_no_guide_is_begun_once_the_days_tokens_are_spent(book, owner):
    SiteSettings(pk=1, daily_tokens=10).save()
    Usage.objects.create(user=owner, tokens=10, failed=False, refused=False)
    with pytest.raises(Refused, match="today’s 10 tokens"):
        request_guide(owner, book)
