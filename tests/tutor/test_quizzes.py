from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from fsrs import Rating

from companion.tutor import attempts, quizzes, reviews
from companion.tutor.cards.own import add_card
from companion.tutor.models import Attempt, Question, Quiz, Review
from companion.tutor.progress import masteries
from inference.errors import ModelError
from rag.collections import restrict_collection

pytestmark = pytest.mark.django_db


@pytest.fixture
def put(quiz_on, owner, signed_in):
    """The question is about a meander. put(**fields) posts to its form, and gives the page and the result."""
    attempt, client = quiz_on().posed.get(), signed_in(owner)

    def post(**fields):
        page = client.post(f"/study/attempts/{attempt.pk}/", fields).text
        return page, Attempt.objects.get(pk=attempt.pk).result

    post.page = lambda: client.get(f"/study/quizzes/{attempt.quiz_id}/").text
    return post


@pytest.mark.parametrize(
    ("response", "result"),
    [("When a river makes a loop", "right"), ("some loop", "partly"), ("a loop", "partly"), ("a fish", "wrong")],
)
def test_an_answer_is_marked_by_meaning_and_shown_with_the_quote(put, response, result):
    assert "wide loop" not in put.page() + put(action="hint")[0]
    page, marked = put(response=response)
    assert (
        marked == result and "carves across flat land" in page and ("Look at the banks" in page) == (result != "right")
    )
    assert put(response="a wide loop across land")[1] == result


def test_a_brief_answer_that_follows_from_the_key_is_right_whatever_the_model_misses(put, teacher):
    teacher.answers = {"grade": "partly"}
    assert put(response="a wide loop")[1] == "right"


def test_part_of_a_list_stays_partly_right_though_it_follows_from_the_key(put, teacher):
    teacher.answers = {"grade": "partly", "asks_for": "a list"}
    page, result = put(response="a wide loop")
    assert result == "partly" and "Look at the banks" in page


def test_a_plea_for_help_is_not_marked(put, teacher, owner, work_off):
    teacher.answers = {"reply": "wants a hint"}
    page, result = put(response="gimme a clue")
    assert "Picture a map." in page and not result
    teacher.answers = {"reply": "a new question"}
    assert not put(response="What does silt mean?")[1]
    assert owner.conversations.get().messages.first().content == "What does silt mean?"


def test_a_hint_that_gives_the_answer_away_is_not_shown(put, teacher):
    teacher.answers = {"hint": "It is a wide loop that a river carves in flat land."}
    page, _result = put(action="hint")
    assert "The answer begins" in page and "carves" not in page


def test_nothing_is_marked_while_the_model_is_away(put, teacher):
    teacher.structured = ModelError("The model is loading.")
    page, result = put(response="a bend")
    assert "The model is loading." in page and not result


def test_an_overruled_mark_is_scheduled_as_if_it_had_been_given(put, owner):
    assert put(action="right")[1] == ""
    put(response="a bend")
    assert reviews.due_today(owner).exists() and put(action="right")[1] == "right"
    reviews.schedule(owner, fresh := add_card(owner, "Q", "A"), Rating.Good)
    assert len({review.card["stability"] for review in Review.objects.all()}) == 1 and fresh.reviews.exists()


def test_no_answer_to_a_disputed_question_counts_and_it_is_not_asked_again(quiz_on, owner):
    first = quiz_on().posed.get()
    attempts.settle(first, "wrong")
    again = quiz_on().posed.get()
    assert again.question == first.question and masteries(owner)
    attempts.dispute(again)
    assert not masteries(owner) and not reviews.due_today(owner) and quiz_on().posed.get().question != first.question


def test_the_missed_ones_are_just_those_of_that_quiz(quiz_on, owner, signed_in):
    attempts.settle(quiz_on("Mouths").posed.get(), "wrong")
    quiz = quiz_on(count=2)
    known, missed = quiz.posed.order_by("pk")
    attempts.settle(known, "right")
    attempts.settle(missed, "partly")
    signed_in(owner).post("/study/quizzes/new/", {"missed": quiz.pk})
    assert [one.question for one in Quiz.objects.latest("pk").posed.all()] == [missed.question]


def test_the_next_morning_is_a_day_later_in_the_learners_own_zone(owner, monkeypatch):
    def stability_after(zone):
        owner.time_zone, card = zone, add_card(owner, "Q", "A")
        for hour in (12, 22):  # in Tokyo, nine in the evening and then seven in the morning
            monkeypatch.setattr(timezone, "now", lambda hour=hour: datetime(2030, 1, 1, hour, tzinfo=UTC))
            reviews.schedule(owner, card, Rating.Good)
        return card.reviews.get().card["stability"]

    assert stability_after("Asia/Tokyo") > 2 * stability_after("UTC")


def test_reviews_fall_due_by_the_learners_own_day(owner, monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: datetime(2030, 1, 1, 12, tzinfo=UTC))
    Review.objects.create(user=owner, question=add_card(owner, "Q", "A"), due=timezone.now() + timedelta(hours=5))
    assert reviews.due_today(owner).count() == 1
    owner.time_zone = "Asia/Tokyo"
    assert reviews.due_today(owner).count() == 0


def test_the_map_colours_each_topic_by_mastery_and_opens_its_passage(quiz_on, topics, owner, signed_in):
    attempts.settle(quiz_on().posed.get(), "wrong")
    client = signed_in(owner)
    page = client.get("/study/map/").text
    assert 'node mastery weak"><bdi>Flow' in page and 'node mastery "><bdi>Mouths' in page
    assert "coastal inlet" in client.get(f"/study/topics/{topics['Mouths'].pk}/").text


@pytest.mark.django_db(transaction=True)
def test_released_cards_quizzes_and_reviews_stay(owner, book, signed_in, work_off):
    released = [("tutor", "0001_initial")]
    try:
        MigrationExecutor(connection).migrate(released)
        old = MigrationExecutor(connection).loader.project_state(released).apps.get_model
        topic = old("tutor", "Topic").objects.create(document_id=book.pk, title="Flow")
        asked = {
            "clue": "A _____ is a wide loop",
            "key": "meander",
            "quote": "A meander is a wide loop",
            "sort": "term",
        }
        question = old("tutor", "Question").objects.create(topic=topic, **asked)
        quiz = old("tutor", "Quiz").objects.create(user_id=owner.pk, title="Flow")
        of_owner = {"user_id": owner.pk, "question": question}
        attempt = old("tutor", "Attempt").objects.create(quiz=quiz, topic=topic, kind="gap", **of_owner)
        old("tutor", "Review").objects.create(due=timezone.now(), **of_owner)
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())

    client = signed_in(owner)
    assert "One review" in client.get("/study/").text and Quiz.objects.get().status == "ready"
    assert "A _____ is a wide loop" in client.get(f"/study/quizzes/{quiz.pk}/").text
    client.post(f"/study/attempts/{attempt.pk}/", {"response": "Meander"})
    assert quizzes.attempts_of(owner).get().result == "right" and Question.objects.get().passage


def test_a_mark_stands_when_the_model_runs_out_of_room_for_its_reasons(put, teacher):
    literal = teacher.structured
    cut_off = '{"grade": "wrong", "missing": "The student has not said that the'
    teacher.structured = lambda request: cut_off if "grade" in request.schema["properties"] else literal(request)
    page, result = put(response="a fish")
    assert result == "wrong" and "has not said" not in page


def test_a_right_answer_after_a_hint_counts_as_hard(put, owner):
    put(action="hint")
    assert put(response="When a river makes a loop")[1] == "right"
    reviews.schedule(owner, add_card(owner, "Q", "A"), Rating.Hard)
    hinted, hard = (review.card["stability"] for review in Review.objects.order_by("pk"))
    assert hinted == hard


def test_overruling_an_old_mark_leaves_the_schedule_to_the_later_answer(owner):
    card = add_card(owner, "Q", "A")
    old, later = (quizzes.quiz_of(owner, "Test", [card]).posed.get() for _ in range(2))
    attempts.settle(old, "wrong", "B")
    attempts.settle(later, "wrong", "C")
    attempts.overrule(old, "right")
    assert old.result == "right" and reviews.due_today(owner).exists()


def test_no_review_is_due_from_a_document_that_the_learner_may_no_longer_read(quiz_on, book, owner):
    attempts.settle(quiz_on().posed.get(), "wrong")
    assert reviews.due_today(owner).exists()
    restrict_collection(book.collection, [])
    assert not reviews.due_today(owner).exists()


def test_a_mark_that_cannot_be_read_does_not_count_against_the_learner(put, teacher):
    teacher.answers = {"grade": "splendid"}
    page, result = put(response="a bend")
    assert "no mark that could be read" in page and not result


def test_recent_results_count_most(owner, topics):
    for title, results in {"Flow": ["wrong", "right"], "Mouths": ["right", "wrong"]}.items():
        for result in results:
            owner.attempts.create(topic=topics[title], kind="short", result=result, answered_at=timezone.now())
    percent = {one.topic.title: one.percent for one in masteries(owner)}
    assert percent["Flow"] > percent["Mouths"]
