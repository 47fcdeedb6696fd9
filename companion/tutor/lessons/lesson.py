"""The tutor's part in one turn of a chat. It may speak before the model's answer, in its place, and after it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.db.models import Q
from django.utils.translation import gettext as _

from common import jobs
from common.asking import Asker
from common.text import as_markdown
from companion.chat.models import Conversation, Message
from companion.tutor import attempts, hints, marking, quizzes, work
from companion.tutor.lessons import moves, subjects, wording
from companion.tutor.lessons.mistakes import mistakes
from companion.tutor.lessons.wording import LessonReply
from companion.tutor.marking import Mark
from companion.tutor.models import Attempt, LessonStep, Quiz
from inference.errors import ModelError
from rag.access import Scope
from rag.excerpts import Citation
from rag.models import Passage

LENGTH = 5
PASSAGES_EXPLAINED = 3


@dataclass(frozen=True)
class ToExplain:
    """The model is to answer this request from these passages, in place of the message."""

    request: str
    passages: Sequence[Passage]


class Lesson:
    def __init__(
        self, conversation: Conversation, message: Message, scope: Scope, asker: Asker, say_step: Callable[[str], None]
    ) -> None:
        self._conversation = conversation
        self._user = conversation.user
        self._message = message
        self._scope = scope
        self._asker = asker
        self._say_step = say_step
        self._is_over = False
        self.step: LessonStep | None = None  # unsaved: where the lesson stands after this turn
        self.dropped: LessonStep | None = None  # the same, for a lesson that the learner has walked away from
        self.given_messages: list[int] = []  # earlier ones whose words the reply repeats

    def lead(self, *, has_had_lessons: bool = True) -> LessonReply | ToExplain | None:
        """None if the message is to be answered as usual. Raises ModelError."""
        before = self._step_before() if has_had_lessons else None
        if before and before.message_id == self._message.pk:  # a page has chosen the subject
            return self._begin(before.quiz, before.quiz.title)
        asked = quizzes.attempts_of(self._user).filter(pk=before.asked_id or 0).first() if before else None
        if before and before.asked_id:
            self.dropped = LessonStep(quiz=before.quiz, length=before.length)
        move = self._plain_move(asked) if asked else None
        wish = None if move else moves.wish_in(self._message.content, self._scope, self._asker)
        if wish:
            return self._begin_as_wished(wish)
        if not (before and asked and asked.question):
            return None

        move = move or moves.move_of(asked.question.text, self._message.content, self._asker, asked.options)
        if move == "other" and before.is_aside:  # twice in a row: the learner has turned to something else
            return None
        self.step = LessonStep(quiz=before.quiz, length=before.length, asked=asked, is_aside=move == "other")
        return self._make(move, asked)

    def follow(self, citations: Sequence[Citation], *, remembers: bool) -> str:
        """What comes after the lead, or after the model's answer with these citations."""
        is_between_lessons = not self.step or (self.step.is_aside and self.step.length == 1)
        if self._conversation.studying and citations and is_between_lessons:
            cited = Passage.objects.filter(pk__in=[one.passage_id for one in citations]).select_related("document")
            if cited:
                self.step = LessonStep(quiz=subjects.quiz_for_lesson(self._conversation, list(cited)), length=1)
        step = self.step
        if not step:
            return ""
        if step.asked and not step.marked and not self._is_over:
            return wording.question(step.asked, _("Back to the question:"))

        asked_so_far = list(quizzes.attempts_of(self._user).filter(quiz=step.quiz, pk__lte=step.asked_id or 0))
        number = len(asked_so_far) + 1
        has_more = not self._is_over and number <= step.length
        try:
            step.asked = self._next_attempt(step, number) if has_more else None
        except ModelError as error:  # the answer or the mark before it still stands
            step.asked = None
            return _("I could not write the next question. %(cause)s") % {"cause": as_markdown(str(error))}
        if step.asked:
            return self._ask(step.asked, number, step.length, remembers=remembers)
        work.stop(step.quiz)
        if step.length == 1 and not self._is_over:
            return ""
        if not asked_so_far:
            return _("I could not write a sound question from that part of the text.")
        return wording.summing_up(asked_so_far)

    def _step_before(self) -> LessonStep | None:
        steps = LessonStep.objects.filter(
            message__conversation=self._conversation, message__shown=True, message__lte=self._message.pk
        )
        step = steps.select_related("quiz").order_by("-pk").first()
        if step and self._conversation.replies.filter(referred=True, pk__gt=step.pk).exists():
            return None
        return step

    def _begin_as_wished(self, wish: moves.Wish) -> LessonReply | ToExplain | None:
        passages = subjects.passages_about(wish.subject, self._conversation, self._scope)
        if not passages:
            return None
        quiz = subjects.quiz_for_lesson(self._conversation, passages)
        to_teach = wish.subject or quiz.title
        return self._begin(quiz, to_teach if wish.to_be_taught else "")

    def _begin(self, quiz: Quiz, to_teach: str) -> LessonReply | ToExplain:
        self.step = LessonStep(quiz=quiz, length=LENGTH)
        found = self._scope.passages().select_related("document").in_bulk(quiz.passage_ids[:PASSAGES_EXPLAINED])
        passages = [found[pk] for pk in quiz.passage_ids if pk in found]
        if to_teach and passages:
            return ToExplain(f"Explain this topic to me: {to_teach}", passages)
        return LessonReply(_("Let’s see what you know about **%(topic)s**.") % {"topic": as_markdown(quiz.title)})

    def _plain_move(self, asked: Attempt) -> moves.Move | None:
        """One that needs no reading: a button, an option or the key."""
        assert asked.question
        response = self._response_to(asked)
        if any(marking.is_same_text(response, one) for one in (asked.question.key, *asked.options)):
            return "answer"
        return moves.move_of_button(response)

    def _response_to(self, asked: Attempt) -> str:
        """An option's letter stands for the option."""
        options = wording.by_letter(asked.options)
        return options.get(self._message.content.strip("(). ").upper(), self._message.content)

    def _make(self, move: moves.Move, asked: Attempt) -> LessonReply | ToExplain | None:
        assert self.step and asked.question
        if move == "other":
            return None
        if move == "stop":
            self._is_over = True
            return LessonReply("")
        if move in ("answer", "skip"):
            mark = self._mark(asked) if move == "answer" else Mark(Attempt.Result.SKIPPED)
            if not mark:
                return LessonReply(_("That is none of the options. Which of them do you choose?"))
            attempts.settle(asked, mark.grade, message=self._message)
            self.step.marked = asked
            return wording.verdict(asked.question, mark)
        attempts.note_hint(asked)
        if move == "simpler" and asked.question.passage:
            request = f"Explain this very simply, with an everyday example: {asked.question.quote}"
            return ToExplain(request, [asked.question.passage])
        hint = hints.hint_at_hand(asked) or hints.write_hint(asked.question, self._asker)
        return LessonReply(f"**{_('Hint:')}** {as_markdown(hint)}")

    def _mark(self, asked: Attempt) -> Mark | None:
        """An option may be put in the learner's own words. None if the answer chooses no option."""
        assert asked.question
        response = self._response_to(asked)[: marking.LONGEST_SIDE]
        self._say_step(_("Marking…"))
        if asked.options and not any(marking.is_same_text(response, option) for option in asked.options):
            chosen = moves.option_chosen(asked.question.text, asked.options, response, self._asker)
            if not chosen:
                return None
            response = chosen
        mark = marking.mark_at_sight(asked.question, asked.options, response)
        return mark or marking.mark_by_meaning(asked.question, response, self._asker)

    def _next_attempt(self, step: LessonStep, number: int) -> Attempt | None:
        """A worker writes each question while the learner thinks about the one before."""
        quiz = step.quiz
        later = quizzes.attempts_of(self._user).filter(quiz=quiz, pk__gt=step.asked_id or 0)
        work.stop(quiz)
        quiz.refresh_from_db()
        attempt = later.first()
        if not attempt:
            self._say_step(_("Writing a question…"))
            attempt = quizzes.extend(quiz, self._asker)
        if attempt and quiz.done == number < step.length:
            jobs.requeue(quiz, total=number + 1, stopped=False, model=self._conversation.model_id)
        return attempt

    def _ask(self, attempt: Attempt, number: int, length: int, *, remembers: bool) -> str:
        lead = _("Question %(number)s:") % {"number": number} if length > 1 else _("Now one for you:")
        words = wording.question(attempt, lead)
        if not remembers:
            return words
        for mistake in mistakes(self._user, Q(question=attempt.question)):
            if mistake.message_id:
                self.given_messages.append(mistake.message_id)
            reminder = _("This one tripped you up before, when you said “%(response)s”.")
            words += "\n\n" + reminder % {"response": as_markdown(mistake.response)}
        return words
