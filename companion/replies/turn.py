"""One turn, from a waiting reply to a finished one."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from common.asking import Asker
from common.jobs import JobPostponed
from common.languages import language_name
from common.leases import Lease, LeaseLost
from companion.care import crisis, honesty
from companion.chat import prompt
from companion.chat.drafts import Draft, do_if_quiet, drafting
from companion.chat.models import Reply
from companion.conclusions.using import Prior, build_on, earlier_conclusions
from companion.ledger.budget import over_budget
from companion.ledger.recording import MEMORY_COMMAND, Trace
from companion.providers.choosing import choice_for
from companion.replies.attachments import all_unreadable, read_attachments
from companion.replies.outcome import Outcome, save_outcome
from companion.replies.remembering import Remembering
from companion.replies.research import Researcher
from companion.replies.searching import Searching
from companion.replies.starting import Place, place_to_start
from companion.replies.survey import survey_for
from companion.replies.tools import Toolbox
from companion.tutor.lessons.lesson import Lesson, ToExplain
from companion.tutor.lessons.mistakes import notes_on_learner
from companion.tutor.lessons.moves import move_of_button
from companion.tutor.lessons.wording import LessonReply
from companion.tutor.nudging import nudge
from inference.chat import Cancellation, ChatMessage, ChatModel, is_large
from inference.errors import ModelError
from inference.metering import Metered
from memory.commands import CommandResult
from rag.access import Scope
from rag.answering import Answer, Evidence, Reading, answer
from rag.answering.listing import list_of_documents, note_on_documents
from rag.answering.results import Search
from rag.answering.whole_documents import sentences_of
from rag.tables.computing import compute

WAIT_FOR_OWN_MODEL = timedelta(minutes=3)


def take_turn(reply: Reply, lease: Lease) -> None:
    with drafting(reply) as draft, place_to_start(reply.conversation.user_id) as place:
        turn = Turn(reply, draft, place)
        lease.on_lost = turn.cancellation.cancel
        try:
            outcome = turn.compose()
        except ModelError as error:
            if turn.should_wait_for_model(error):
                raise JobPostponed(_("Waiting for the model to load…")) from error
            outcome = Outcome(draft.text, error=str(error))
        outcome = turn.with_care(outcome)
        turn.memory.screen()
    save_outcome(reply, lease, outcome, turn.finished_trace())


class Turn:
    def __init__(self, reply: Reply, draft: Draft, place: Place) -> None:
        if not reply.message.shown:
            raise LeaseLost
        self.reply = reply
        self.draft = draft
        self.conversation = reply.conversation
        self.user = reply.conversation.user
        self.trace = Trace()
        self.cancellation = Cancellation()
        self.choice = choice_for(self.conversation.model_id)
        self.model = Metered(self.choice.model, retries=not self.choice.built_in)
        self.model.on_call = place.free
        self.place = place
        self.asker = Asker(self.model, background=False, cancellation=self.cancellation)
        self.question, self.history = prompt.question_and_history(self.conversation, reply.message.follows)
        self.text = self.question.content
        self.survey = survey_for(reply)
        self.memory = Remembering(reply, self.question, self.history, self.cancellation)
        self.memory.begin()
        self.concern = crisis.concern_in(self.text)
        self.is_teaching = self.conversation.studying

    def compose(self) -> Outcome:
        """Code answers a crisis and a command to memory by itself. All else goes to the tutor or the model."""
        conversation = self.conversation
        if self.concern == "clear":
            was_referred_before = conversation.replies.filter(referred=True).exists()
            referral = crisis.referral(self.text, again=was_referred_before)
            return self.say("care", Outcome(referral, referred=True))
        command_result = CommandResult() if move_of_button(self.text) else self.memory.run_command()
        if command_result.is_whole_reply:
            return self.say(MEMORY_COMMAND, Outcome(command_result.words))
        scope = self.scope()
        if problem := self.obstacle(scope):
            outcome = Outcome("", error=problem)
        elif self.concern != "none" or command_result.words:
            outcome = self.reply_to_message(scope)
        else:
            outcome = self.with_lesson(scope)
        return self.add_paragraph(outcome, command_result.words) if command_result.words else outcome

    def scope(self) -> Scope:
        """It waits until the attachments have been read."""
        attachments = []
        if self.survey.has_attachments:
            self.place.free()
            attachments = read_attachments(self.conversation, self.draft, self.cancellation)
            self.survey = survey_for(self.reply)  # that may have taken minutes
        collections = self.conversation.collections_in_use if self.survey.has_library else []
        return Scope(self.user, collections, attachments)

    def obstacle(self, scope: Scope) -> str:
        """Why the model is not to be asked, or ""."""
        if self.survey.has_spent_lately:
            if problem := over_budget(self.user):
                return problem
        return all_unreadable(self.conversation, self.question.pk) if scope.attachment_ids else ""

    def should_wait_for_model(self, error: ModelError) -> bool:
        """The built-in model may still be loading. Someone who may need a helpline is never kept waiting."""
        if not self.choice.built_in or error.permanent:
            return False
        if self.draft.text or self.concern != "none":
            return False
        return timezone.now() - self.reply.message.created_at < WAIT_FOR_OWN_MODEL

    def with_lesson(self, scope: Scope) -> Outcome:
        lesson = Lesson(self.conversation, self.question, scope, self.asker, self.show_step)
        lead = lesson.lead(has_had_lessons=self.survey.has_lessons)
        if isinstance(lead, LessonReply):
            outcome = Outcome(lead.text, citations=lead.citations, from_documents=True if lead.citations else None)
            outcome = self.say("lesson", outcome)
        elif isinstance(lead, ToExplain):
            outcome = self.explain(lead, scope)
        else:
            outcome = self.reply_to_message(scope)
        if outcome.error or self.cancellation.cancelled:
            return outcome
        if words := lesson.follow(outcome.citations, remembers=not self.conversation.temporary):
            outcome = self.add_paragraph(outcome, words)
        if lesson.given_messages:
            self.memory.was_given(messages=lesson.given_messages)
        return replace(outcome, lesson_step=lesson.step or lesson.dropped)

    def explain(self, wanted: ToExplain, scope: Scope) -> Outcome:
        language = language_name(self.text) or language_name(wanted.passages[0].text) or "English"
        reading = Reading(wanted.request, [wanted.request], language=language)
        evidence = Evidence(sentences_of(wanted.passages), searches=[Search("", correction="whole")])
        self.is_teaching = True
        self.memory.recall(reading, self.model, self.survey, has_passages=True)
        outcome = self.write(reading, [], Prior(replace(evidence, strength="convincing")), scope)
        return replace(outcome, worth_keeping=False)

    def reply_to_message(self, scope: Scope) -> Outcome:
        earlier = prompt.earlier_turns(self.conversation, self.memory.history_for(self.model), self.text, self.model)
        searching = Searching(self.draft, self.question, scope, self.model)
        reading = searching.read(earlier, self.cancellation)
        evidence = searching.gather(reading, many_are_waiting=self.place.many_are_waiting)
        self.trace.searches += evidence.searches
        self.trace.reached("searched")
        if self.gives_only_a_hint(reading):
            nearest = [excerpt.cite() for excerpt in evidence.nearest if evidence.found]
            hint = nudge(reading, evidence, self.asker)
            return self.say("hint", Outcome(hint, model=self.model.name, nearest=nearest))
        computed = compute(reading, evidence, self.asker, lambda: self.show_step(_("Looking at the whole table…")))
        if computed.citation:
            outcome = Outcome(computed.reply, model=self.model.name, from_documents=True, citations=[computed.citation])
            return self.say("table", outcome)
        self.memory.recall(reading, self.model, self.survey, has_passages=evidence.found)
        self.trace.reached("recalled")
        prior = self.build_on_conclusions(evidence, scope)
        outcome = self.write(reading, earlier, prior, scope)
        if computed.warning:
            outcome = self.add_paragraph(outcome, computed.warning)
        if reading.purpose == "listing":
            if documents := list_of_documents(scope):
                outcome = self.add_paragraph(outcome, documents)
        for words in self.memory.warnings_about(outcome.content):
            outcome = self.add_paragraph(outcome, words)
        return self.extend(outcome, honesty.correction(outcome.content))

    def gives_only_a_hint(self, reading: Reading) -> bool:
        """Someone who is upset gets a whole answer, whatever the persona."""
        persona = self.conversation.persona
        if persona is None or not persona.gives_hints:
            return False
        return reading.asks_something and self.concern == "none"

    def build_on_conclusions(self, evidence: Evidence, scope: Scope) -> Prior:
        if not (self.memory.in_use and self.survey.has_conclusions):
            return Prior(evidence)
        concluded = earlier_conclusions(self.user, self.memory.query(self.text))
        prior = build_on(concluded, evidence, scope, thorough=is_large(self.model))
        if prior.conclusion:
            self.trace.conclusion = prior.conclusion.pk
            self.memory.was_given(messages=[prior.conclusion.answer_id])
        return prior

    def notes(self, reading: Reading, prior: Prior, scope: Scope) -> str:
        lines = [prior.note]
        if self.memory.in_use and self.is_teaching:
            about_learner, messages = notes_on_learner(self.user, prior.evidence)
            lines += about_learner
            self.memory.was_given(messages=messages)
        if reading.purpose == "listing":
            lines.append(note_on_documents(scope))
        return self.memory.notes(self.model, list(filter(None, lines)), has_passages=prior.evidence.found)

    def write(self, reading: Reading, earlier: list[ChatMessage], prior: Prior, scope: Scope) -> Outcome:
        model: ChatModel = self.model
        toolbox = Toolbox(scope, self.memory, self.trace, self.show_step)
        tools = toolbox.tools() if self.choice.uses_tools else []
        if tools:
            model = Researcher(self.model, toolbox, tools)
        self.show_step(_("Reading what it found…") if prior.evidence.found else _("Thinking…"))
        pieces = answer(
            reading,
            prior.evidence,
            model,
            sources_only=self.conversation.sources_only,
            preamble=[prompt.system_message(self.conversation), *earlier],
            notes=self.notes(reading, prior, scope),
            another=self.survey.has_earlier_versions,
            cancellation=self.cancellation,
            has_tools=bool(tools),
            shown=toolbox.shown,
        )
        written = self.stream_answer(pieces)
        return self.outcome_of(written, reading, prior, model.name)

    def stream_answer(self, pieces: Iterable[str | Answer]) -> Answer:
        for piece in pieces:
            if isinstance(piece, Answer):
                return piece
            self.stream(piece)
        raise AssertionError("A reply's pieces always end with its Answer.")

    def outcome_of(self, written: Answer, reading: Reading, prior: Prior, model_name: str) -> Outcome:
        outcome = Outcome.of(written, memories=self.memory.recalled.memories, model=model_name)
        if not outcome.citations and self.memory.accounts_for(outcome.content):
            # It rests on memory, so it must not be marked as general knowledge or as unsupported.
            outcome = replace(outcome, from_documents=None, unsupported=(), contradicted=(), unchecked=(), nearest=())
        is_known = prior.conclusion is not None and not prior.conclusion.stale
        stands_alone = not reading.follows_up and not prior.evidence.broad
        worth_keeping = self.memory.in_use and stands_alone and not is_known and not written.contradicted
        return replace(
            outcome,
            recalled_messages=self.memory.recalled_messages,
            builds_on=self.trace.conclusion,
            worth_keeping=worth_keeping,
        )

    def with_care(self, outcome: Outcome) -> Outcome:
        """Even where the model failed, or the budget is spent."""
        if self.concern != "possible":
            return outcome
        return self.add_paragraph(replace(outcome, referred=True, error=""), crisis.gentle_referral(self.text))

    def add_paragraph(self, outcome: Outcome, words: str) -> Outcome:
        return self.extend(outcome, f"\n\n{words}" if outcome.content else words)

    def extend(self, outcome: Outcome, words: str) -> Outcome:
        self.stream(words)
        return replace(outcome, content=outcome.content + words)

    def show_step(self, step: str) -> None:
        self.draft.step = step

    def stream(self, piece: str) -> None:
        if piece:
            self.trace.reached("first word")
            self.draft.add(piece)
        if self.draft.text and not self.memory.is_screened:
            do_if_quiet(self.memory.screen)

    def say(self, reason: str, outcome: Outcome) -> Outcome:
        """A reply that code wrote."""
        self.trace.decided = reason
        self.stream(outcome.content)
        return outcome

    def finished_trace(self) -> Trace:
        model = self.model
        return replace(
            self.trace,
            model=model.name,
            remote=model.remote,
            model_calls=model.calls,
            prompt_tokens=model.prompt_tokens,
            completion_tokens=model.completion_tokens,
        )
