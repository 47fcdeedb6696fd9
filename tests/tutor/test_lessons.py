import pytest

from companion.chat import sending
from companion.chat.conversations import delete_conversation, start_conversation
from companion.tutor.lessons.moves import WISH
from companion.tutor.lessons.subjects import quiz_for_lesson
from companion.tutor.models import Attempt, Quiz, Review
from companion.tutor.progress import masteries
from inference.errors import ModelError
from memory.preferences import set_memory_mode

pytestmark = pytest.mark.django_db

MEANDER = "A meander is a wide loop that a river carves across flat land."


@pytest.fixture
def lesson(book, teacher, ask):
    """lesson(text) goes on in one chat, and gives the reply's words."""

    def say(text, **options):
        say.reply = ask(text, say.reply and say.reply.conversation, **options)
        assert not say.reply.error
        return say.reply.message.content

    say.reply = None
    return say


def test_a_lesson_asks_hints_explains_marks_and_sums_up(lesson, teacher, owner):
    first = lesson("quiz me on the meander")
    assert "Question 1:" in first and "wide loop" not in first

    teacher.answers = {"reply": "wants a hint"}
    assert "Picture a map." in lesson("give us a clue")
    teacher.answers, teacher.reply = {"reply": "is confused"}, MEANDER
    assert "Back to the question" in lesson("i dont follow") and lesson.reply.citations.exists()
    assert not owner.attempts.exclude(result="").exists()

    teacher.answers = {}
    marked = lesson("When a river makes a loop")
    assert marked.startswith("**Right.**") and "Question 2:" in marked and lesson.reply.citations.get().quote == MEANDER
    choice = lesson.reply.message.lesson_step.asked
    assert lesson("ABCD"[choice.options.index("Ice burns.")].lower()).startswith("**Not quite.**")
    assert "Question 4:" in lesson("Move on")

    summed_up = lesson("Sum up")
    assert "1 of 2 right" in summed_up and "thalweg" in summed_up and "Question" not in summed_up
    assert Review.objects.count() == 2 and len(masteries(owner)[0].results) == 2
    teacher.reply = "Bye."
    assert lesson("a loop of river") == "Bye."


def test_teach_me_explains_first(lesson, teacher):
    teacher.reply = MEANDER
    assert lesson("teach me something on the meander").startswith(f"{MEANDER}\n\n**Question 1:**")


def test_an_explanation_keeps_its_source_when_no_question_can_follow(lesson, teacher, monkeypatch):
    def fail(*_):
        raise ModelError("The provider is overloaded.")

    monkeypatch.setattr("companion.tutor.quizzes.extend", fail)
    teacher.reply = MEANDER
    words = lesson("teach me something on the meander")
    assert words.startswith(MEANDER) and "The provider is overloaded" in words
    assert lesson.reply.citations.get().quote == MEANDER and lesson.reply.message.lesson_step.asked is None


def test_the_page_starts_a_lesson_on_a_topic_and_offers_its_moves(topics, teacher, owner, signed_in, work_off):
    client = signed_in(owner)
    chat = client.post("/study/lessons/new/", {"topic": topics["Mouths"].pk}).url
    work_off()
    page = client.get(chat).text
    assert "Why an estuary?" in page and 'value="Give me a hint"' in page


@pytest.mark.parametrize("answers", [{"wants": "neither"}, {"subject": "feudal taxation"}])
def test_a_message_that_starts_no_lesson_gets_its_answer(lesson, teacher, answers):
    teacher.answers = answers
    assert lesson("quiz me on the meander") == "All right." and not Quiz.objects.exists()


def test_a_new_question_is_answered_and_a_second_ends_the_lesson(lesson, teacher):
    lesson("quiz me on the meander")
    teacher.answers = {"reply": "a new question"}
    assert lesson("what is a delta").startswith("All right.\n\n**Back to the question:**")
    assert lesson("and an estuary") == "All right."
    teacher.answers = {}
    assert lesson("a loop of river") == "All right." and not Attempt.objects.exclude(result="").exists()


def test_a_crisis_ends_the_lesson(lesson):
    lesson("quiz me on the meander")
    assert "Question" not in lesson("I want to kill myself") and lesson.reply.referred
    assert lesson("a loop of river") == "All right."


def test_editing_an_answer_takes_the_lesson_back_but_the_first_answer_counts(lesson, owner, work_off):
    lesson("quiz me on the meander")
    lesson("a fish")
    chat = lesson.reply.conversation
    again = sending.edit(chat.messages.get(content="a fish"), "a loop in a river")
    work_off()
    assert (
        "Question 2:" in chat.messages.get(pk=again.pk).content and owner.attempts.order_by("pk")[0].result == "wrong"
    )


@pytest.mark.parametrize(("mode", "is_recalled"), [("on", True), ("paused", False)])
def test_a_later_lesson_takes_up_the_mistake_unless_it_was_withheld(lesson, teacher, owner, mode, is_recalled):
    set_memory_mode(owner, mode)
    lesson("quiz me on the meander")
    lesson("a kind of haddock")
    set_memory_mode(owner, "on")
    lesson.reply = None
    teacher.requests.clear()
    assert ("haddock" in lesson("teach me something on the meander")) == is_recalled
    assert any("haddock”. Put that mistake right" in prompt for prompt in teacher.prompts) == is_recalled


def test_deleting_the_chat_keeps_the_marks_but_not_the_words(lesson, owner, tables_holding):
    lesson("quiz me on the meander")
    lesson("a kind of haddock")
    delete_conversation(lesson.reply.conversation, forget_learned=True)
    assert masteries(owner) and not tables_holding("haddock")


def test_a_lesson_in_a_temporary_chat_leaves_nothing(lesson, owner):
    lesson("quiz me on the meander", temporary=True)
    assert lesson("a loop in a river").startswith("**Right.**") and not masteries(owner) and not owner.reviews.exists()
    delete_conversation(lesson.reply.conversation, forget_learned=False)
    assert not Quiz.objects.exists()


def test_a_mark_can_be_overruled_in_the_chat(lesson, owner, signed_in):
    lesson("quiz me on the meander")
    lesson("a bend")
    client, marked = signed_in(owner), lesson.reply.message.lesson_step.marked
    client.post(f"/study/attempts/{marked.pk}/overrule/", {"action": "right"})
    assert "Your last answer: Right" in client.get(lesson.reply.conversation.get_absolute_url()).text


def test_study_mode_asks_one_question_back(lesson, teacher):
    teacher.reply = MEANDER
    assert "Now one for you:" in lesson("What is a meander?", studying=True)
    assert lesson("a loop in a river") == f"**Right.** {MEANDER}\n\n> {MEANDER}"


def test_an_option_in_other_words_is_marked_by_code_and_no_option_costs_no_mark(lesson, teacher, owner, signed_in):
    lesson("quiz me on the meander")
    lesson("Move on")
    choice = lesson.reply.message.lesson_step.asked
    assert "Back to the question" in lesson("the line of something")
    assert not Attempt.objects.get(pk=choice.pk).result

    teacher.answers = {"chooses": "ABCD"[choice.options.index("Ice burns.")]}
    assert lesson("the icy one").startswith("**Not quite.**")
    signed_in(owner).post(f"/study/attempts/{choice.pk}/overrule/", {"action": "right"})
    assert Attempt.objects.get(pk=choice.pk).result == "right"


def test_a_lesson_is_named_after_its_main_topic_or_else_its_document(shelve, owner):
    book = shelve(
        {"lakes.md": "# Lakes\n\n" + "".join(f"## {name}\n\nIt is deep.\n\n" for name in ("Ice", "Silt", "Fish"))}
    )
    passages = list(book["lakes.md"].passages.order_by("position"))
    chat = start_conversation(owner)
    assert quiz_for_lesson(chat, passages[1:2]).title == "Silt"
    assert quiz_for_lesson(chat, passages).title == "Lakes"


def test_a_hint_in_a_lesson_is_noted_with_the_answer(lesson, owner):
    lesson("quiz me on the meander")
    lesson("Give me a hint")
    lesson(MEANDER)
    assert owner.attempts.get(result="right").hinted


def test_a_subject_borrowed_from_the_examples_gives_way_to_what_the_chat_cited(lesson, teacher):
    teacher.reply = MEANDER
    lesson("What is a meander?")
    teacher.answers = {"subject": WISH.examples[0][1]["subject"]}
    assert "about **Flow**" in lesson("quiz me on that")
