import random
from datetime import UTC, datetime, timedelta

import pytest
from django.db.models import Q
from django.utils import timezone

from companion.tutor import quizzes, reviews
from companion.tutor.drafting import drafts_from
from companion.tutor.marking import names_the_key
from companion.tutor.models import Attempt, Question, Review
from companion.tutor.options import options_for
from companion.tutor.preparing import prepare
from rag.models import Document
from tests import scripted

pytestmark = pytest.mark.django_db

BOOK = """# Rivers

## Flow

A **meander** is a wide loop that a river carves across flat land. The **thalweg** is the line that joins the deepest points along a channel.
A **tributary** is a smaller stream that feeds its water into a larger one.

## Mouths

An **estuary** is a coastal inlet where fresh water mixes with the tide. A **delta** is a fan of silt dropped where the current slows at the sea.
A **distributary** is a branch that leaves the main course and never returns.
"""


@pytest.fixture
def book(shelve):
    shelve({"rivers.md": BOOK})
    prepare(Document.objects.all())
    return {question.key: question for question in Question.objects.all()}


@pytest.fixture
def put(owner, book):
    def attempt_at(key, kind="gap"):
        attempt = quizzes.start_quiz(owner, "Test", [book[key]]).attempts.get()
        Attempt.objects.filter(pk=attempt.pk).update(kind=kind)
        return f"/study/attempts/{attempt.pk}/", attempt

    return attempt_at


def test_headings_become_topics_and_each_question_rests_on_its_quote(book):
    assert {question.topic.title for question in book.values()} == {"Flow", "Mouths"} and len(book) == 6
    assert all(
        key in one.quote and key not in one.clue and one.quote in BOOK.replace("**", "") for key, one in book.items()
    )


@pytest.mark.parametrize(
    "sentence",
    [
        "This is why the meander is a feature of every old river valley.",
        "A meander is a loop, and meandering rivers are slow and rich in silt.",
        "Rivers have a source, a meander and a mouth along their long course.",
        "A meander is a loop, as the figure below shows for a lowland river.",
    ],
)
def test_a_sentence_that_leans_on_others_or_gives_itself_away_is_no_question(sentence):
    assert list(drafts_from(sentence, ["meander"])) == []


def test_no_other_option_is_also_right(book):
    broader = Question(key="loop", quote="A loop is any bend, such as a meander.", sort="term")
    for seed in range(20):
        options = options_for(book["meander"], [broader, *quizzes.neighbours(book["meander"])], random.Random(seed))
        assert len(set(options)) == 4 and "meander" in options and "loop" not in options


@pytest.mark.parametrize(
    ("response", "right"),
    [
        ("Tributary", True),
        ("tributery", True),
        ("I think it's the tributaries", True),
        ("distributary", False),
        ("not a tributary", False),
        ("tributary or delta", False),
        ("river", False),
    ],
)
def test_marking_forgives_spelling_and_wording_but_not_another_term(book, response, right):
    assert names_the_key(response, book["tributary"], list(book.values())) == right


@pytest.mark.parametrize(
    ("response", "result"),
    [("an inlet on the coast with tide and fresh water mixing", "right"), ("a wide loop across flat land", "wrong")],
)
def test_a_short_answer_is_marked_against_the_definition(put, owner, signed_in, response, result):
    url, attempt = put("estuary", "short")
    assert "coastal inlet" in signed_in(owner).post(url, {"response": response}).text
    assert Attempt.objects.get(pk=attempt.pk).result == result


def test_the_server_holds_the_key_and_a_bad_question_can_be_voided(put, owner, signed_in):
    (url, attempt), client = put("thalweg"), signed_in(owner)
    assert (
        "thalweg"
        not in client.get(f"/study/quizzes/{attempt.quiz_id}/").text + client.post(url, {"action": "hint"}).text
    )
    assert "Not quite" in client.post(url, {"response": "bed"}).text
    assert "Not quite" in client.post(url, {"response": "thalweg"}).text
    client.post(url, {"action": "dispute"})
    assert (
        "thalweg" not in [one.key for one in quizzes.pick(owner, Q())]
        and "No results yet" in client.get("/study/progress/").text
    )


def test_a_question_in_mid_quiz_is_answered_not_marked_and_skip_works(put, owner, signed_in, work_off, model):
    (url, _), client = put("delta"), signed_in(owner)
    model.reply = "Fine mud."
    client.post(url, {"response": "What does silt mean?"})
    work_off()
    assert "Fine mud." in client.get(f"/study/asides/{owner.conversations.get().replies.get().pk}/").text
    assert Attempt.objects.get().result == "" and "Skipped" in client.post(url, {"action": "skip"}).text


def test_reviews_fall_due_by_the_learners_own_day_and_export_to_anki(put, owner, signed_in, monkeypatch):
    for key, response in (("delta", "delta"), ("meander", "no")):
        signed_in(owner).post(put(key)[0], {"response": response})
    known, missed = Review.objects.order_by("pk")
    assert missed.due <= timezone.now() < known.due
    assert signed_in(owner).get("/study/anki/").text.count("<div>") == 2
    monkeypatch.setattr(timezone, "now", lambda: datetime(2030, 1, 1, 12, tzinfo=UTC))
    Review.objects.update(due=timezone.now() + timedelta(hours=5))
    assert reviews.due_today(owner).count() == 2
    owner.time_zone = "Asia/Tokyo"
    assert reviews.due_today(owner).count() == 0


def test_two_learners_with_different_histories_have_the_tutor_told_different_things(book, owner, outsider, ask, model):
    for user, result in ((owner, "wrong"), (outsider, "right")):
        for attempt in quizzes.start_quiz(
            user, "Test", [book["meander"], book["thalweg"], book["tributary"]]
        ).attempts.all():
            quizzes.settle(attempt, result)
    model.reply = "A meander is a wide loop that a river carves across flat land."
    weak = ask("Explain a meander", user=owner, studying=True)
    ask("Explain a meander", user=outsider, studying=True)
    assert (
        "from the basics" in model.prompts[0]
        and "got these wrong before" in model.prompts[0]
        and "go deeper" in model.prompts[1]
    )
    assert "tripped you up before" in weak.message.content
    Review.objects.all().delete()
    assert {one.topic.title for one in quizzes.pick(owner, Q(), 3)} == {"Flow"}


@pytest.mark.parametrize("read_as", ['{"reply": "other"}', "{}"])
def test_a_new_question_after_a_hint_is_answered_and_not_marked(book, ask, model, read_as):
    scripted.reader().answers = ["thalweg"]
    hint = ask("Which line joins the deepest points along a channel?", studying=True)
    model.structured = read_as
    assert ask("it gets deeper right?", hint.conversation).message.content.startswith("All right.")
    assert Attempt.objects.get(message=hint.pk).result == ""


def test_study_mode_hints_before_it_answers(book, ask, model):
    scripted.reader().answers = ["thalweg"]
    hint = ask("Which line joins the deepest points along a channel?", studying=True)
    assert "thalweg" not in hint.message.content and "deepest points" in hint.message.content and not model.requests
    model.structured = '{"reply": "guess"}'
    marked = ask("is it the talweg?", hint.conversation)
    assert marked.message.content.startswith("Yes") and marked.citations.get().quote == book["thalweg"].quote


@pytest.mark.parametrize(
    ("key", "response", "right"),
    [
        ("exergonic reactions", "exergonic", True),
        ("fluid mosaic model", "fluid mosaic", True),
        ("crossing over", "crossover", True),
        ("noncompetitive inhibition", "non-competitive inhibition", True),
        ("noncompetitive inhibition", "competitive inhibition", False),
        ("phenotype", "genotype", False),
        ("nucleolus", "nucleus", False),
    ],
)
def test_part_of_a_name_will_do_but_a_term_that_looks_like_it_will_not(key, response, right):
    other = Question(key="chromatin", quote="Chromatin fills the nucleus.")
    assert names_the_key(response, Question(key=key, clue="It is _____.", sort="term"), [other]) == right


def test_the_study_page_opens_on_a_collection_that_has_questions(owner, signed_in, shelve):
    shelve({"notice.md": "Welcome aboard."}, "Announcements")
    shelve({"rivers.md": BOOK}, "Geography")
    assert "Mouths" in signed_in(owner).get("/study/").text


@pytest.mark.parametrize(("kind", "result"), [("short", "right"), ("choice", "wrong")])
def test_the_learner_may_overrule_the_mark_of_a_typed_answer_only(put, owner, signed_in, kind, result):
    (url, attempt), client = put("estuary", kind), signed_in(owner)
    client.post(url, {"action": "right"})
    assert Attempt.objects.get(pk=attempt.pk).result == ""
    client.post(url, {"response": "river meets ocean"})
    client.post(url, {"action": "right"})
    assert Attempt.objects.get(pk=attempt.pk).result == result
    assert reviews.due_today(owner).exists() == (result == "wrong")


def test_half_a_name_is_no_key():
    sentence = "During the flood phase, the river water spreads over the plain and drops its silt."
    assert not list(drafts_from(sentence, ["phase"]))
