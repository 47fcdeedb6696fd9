import pytest
from django.core.files.base import ContentFile

from companion.accounts.models import SiteSettings
from companion.tutor import attempts, quizzes, work
from companion.tutor.models import Drafted, Question, Quiz, Review, Topic
from companion.tutor.progress import masteries
from companion.tutor.topics import refresh
from inference.errors import ModelError
from rag.documents import replace_document
from rag.models import Document
from tests.tutor.conftest import BOOK

pytestmark = pytest.mark.django_db

MEANDER = "A meander is a wide loop that a river carves across flat land."


def test_questions_are_of_several_sorts_and_each_rests_on_its_quote(quiz_on, book):
    quiz = quiz_on(count=5)
    questions = [attempt.question for attempt in quiz.posed.all()]
    assert quiz.status == "ready" and {one.sort for one in questions} == {"why", "choice", "how", "apply", "compare"}
    assert all(one.key in one.quote and one.quote in book.pages.get().text for one in questions)
    (choice,) = (one for one in questions if one.options)
    assert choice.options.count(choice.key) == 1 and len(choice.options) == 4


@pytest.mark.parametrize(
    "answers",
    [
        {"answer": "Heavy rain lowers the level of every brook."},
        {"answer": "Beavers build every waterfall."},
        {"about": "the page"},
        {"key": "too vague"},
        {"question": "Why do beavers dam small northern streams in autumn?"},
        {"question": f"Why is it that {MEANDER}", "answer": MEANDER},
        {"question": ""},
    ],
)
def test_an_unsound_question_is_never_shown(quiz_on, teacher, answers):
    teacher.answers = answers
    quiz = quiz_on()
    assert quiz.status == "failed" and "No sound question" in quiz.error and not Question.objects.exists()


@pytest.mark.parametrize(
    ("second", "found_true", "options"),
    [("Moss sings.", [], [4]), (MEANDER, [], [3]), ("Moss sings.", [1], [3]), (MEANDER, [1], [])],
)
def test_an_option_that_is_also_right_is_left_out(quiz_on, teacher, second, found_true, options):
    teacher.answers = {"false": ["Ice burns.", second, "Owls dig canals."], "true": found_true}
    quiz_on(count=2)
    assert [len(one.options) for one in Question.objects.filter(sort="choice")] == options


def test_a_case_that_its_quote_does_not_state_is_not_asked(quiz_on, teacher):
    working = teacher.structured

    def with_a_made_up_case(request):
        is_case = request.messages[-1].content.endswith("what would happen.")
        teacher.answers = {"question": "What if a drought came one hot summer?"} if is_case else {}
        return working(request)

    teacher.structured = with_a_made_up_case
    assert quiz_on(count=5).done == 5 and not Question.objects.filter(sort="apply").exists()


def test_a_document_that_is_there_twice_gives_a_quiz_no_question_twice(book, shelve, owner, teacher, work_off):
    shelve({"copy.md": BOOK}, "Copies")
    refresh(Document.objects.all())
    quiz = quizzes.start_quiz(owner, "Test", list(Topic.objects.filter(title="Flow")), 4)
    work_off()
    assert len({attempt.question.text for attempt in quiz.posed.all()}) == 4


def test_a_caption_is_asked_about_last(shelve, owner, teacher, work_off):
    shelve(
        {"a.md": "The drawing has a blue meander beside green hills.\n\nRapids form where hard rock crosses the bed."}
    )
    refresh(Document.objects.all())
    quiz = quizzes.start_quiz(owner, "Test", list(Topic.objects.all()), 1)
    work_off()
    assert quiz.posed.get().question.key.startswith("Rapids")


def test_prepared_questions_are_shared_and_start_a_quiz_at_once(topics, owner, outsider, signed_in, teacher, work_off):
    assert "0 of 2" in signed_in(owner).post("/study/preparations/", {"document": topics["Flow"].document_id}).text
    work_off()
    assert all(request.background for request in teacher.requests) and not owner.preparations.exists()
    teacher.requests.clear()
    quiz = quizzes.start_quiz(outsider, "Rivers", list(topics.values()), 4)
    assert quiz.status == "ready" and not teacher.requests
    assert len({attempt.topic_id for attempt in quiz.posed.order_by("pk")[:2]}) == 2


def test_only_the_question_that_is_awaited_goes_before_other_work(quiz_on, teacher):
    quiz_on(count=2)
    assert [request.background for request in teacher.requests] == [False] * 3 + [True] * 4


def test_a_quiz_waits_for_the_model_can_be_stopped_and_carries_on(topics, owner, signed_in, teacher, work_off):
    working, teacher.structured = teacher.structured, ModelError("The model is loading.")
    quiz, client = quizzes.start_quiz(owner, "Flow", [topics["Flow"]], 2), signed_in(owner)
    work_off()
    assert "The model is loading." in client.get(f"/study/quizzes/{quiz.pk}/").text and not Drafted.objects.exists()
    client.post(f"/study/quizzes/{quiz.pk}/writing/", {"action": "stop"})
    teacher.structured = working
    work_off()
    assert "Carry on" in client.get(f"/study/quizzes/{quiz.pk}/").text
    client.post(f"/study/quizzes/{quiz.pk}/writing/", {"action": "carry on"})
    work_off()
    assert "1 of 2" in client.get(f"/study/quizzes/{quiz.pk}/").text and quiz.posed.count() == 2


def test_a_quiz_that_is_stopped_in_mid_question_gets_no_more(topics, owner, teacher, work_off):
    quiz, working = quizzes.start_quiz(owner, "Flow", [topics["Flow"]], 3), teacher.structured
    teacher.structured = lambda request: work.stop(quiz) or working(request)
    work_off()
    assert Quiz.objects.get().stopped and not quiz.posed.exists()


def test_a_question_whose_quote_survives_a_change_keeps_its_history(quiz_on, book, owner, work_off):
    for attempt in quiz_on(count=2).posed.all():
        attempts.settle(attempt, "right")
    kept = Question.objects.get(key=MEANDER)
    changed = BOOK.replace("deepest", "lowest").replace("## Flow", "## Currents")
    replace_document(book, "rivers.md", ContentFile(changed.encode()))
    work_off()
    refresh(Document.objects.all())
    assert [(one.pk, one.topic.title) for one in Question.objects.all()] == [(kept.pk, "Currents")]
    assert Review.objects.get().question == kept and masteries(owner)[0].topic.title == "Currents"


def test_the_api_holds_the_key_back_until_a_card_is_answered(book, owner, outsider, api, teacher, work_off):
    """Topics come in a random order, so only a quiz of every sentence is sure to hold the multiple choice."""
    mine = api(owner)
    quiz = f"/quizzes/{mine.post('/quizzes', {'document_id': book.pk, 'count': 9}).json()['id']}"
    work_off()
    assert mine.get(quiz).json()["status"] == "ready" and api(outsider).get(quiz).status_code == 404
    cards = mine.get(f"{quiz}/cards").json()["results"]
    card = next(one for one in cards if one["options"])
    path = f"/cards/{card['id']}"
    assert len(cards) == 9 and not any(one["answer"] or one["citations"] for one in [*cards, mine.get(path).json()])
    teacher.requests.clear()
    assert mine.post(f"{path}/answers", {"text": "No option at all"}).json()["grade"] == "wrong"
    shown = mine.get(path).json()
    assert shown["answer"] in shown["citations"][0]["quote"] and not api(outsider).get(path).json()["answer"]
    assert mine.post(f"{path}/answers", {"text": shown["answer"]}).json()["correct"] and not teacher.requests


def test_writing_questions_counts_against_the_daily_budget(quiz_on, owner):
    SiteSettings.objects.update_or_create(pk=1, defaults={"daily_tokens": 1})
    quiz = quiz_on(count=3)
    assert quiz.status == "failed" and "today’s 1 tokens" in quiz.error and quiz.posed.count() == 1
