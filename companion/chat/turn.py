"""One turn, from a waiting reply to a finished one."""

from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from common.database import release_connection
from common.jobs import JobPostponed
from common.leases import Lease, LeaseLost
from companion.chat import prompt
from companion.chat.attachments import all_unreadable, read_attachments
from companion.chat.drafts import Draft, drafting
from companion.chat.models import Reply
from companion.chat.outcome import Outcome, save_outcome
from companion.chat.research import Researcher
from companion.chat.tools import Toolbox
from companion.conclusions.using import Prior, build_on, earlier_conclusions
from companion.ledger.recording import Trace
from companion.ledger.usage import over_budget
from companion.providers.choosing import choice_for
from inference.chat import Cancellation, ChatMessage, ChatModel, is_large
from inference.errors import ModelError
from inference.metering import Metered
from memory.cautions import caution
from memory.commands import obey
from memory.recall import Recalled, recall
from rag.access import Scope
from rag.answering import Answer, Corrections, answer, gather, intent

WAIT_FOR_OWN_MODEL = timedelta(minutes=3)


def take_turn(reply: Reply, lease: Lease) -> None:
    with drafting(reply) as draft:
        turn = Turn(reply, draft)
        lease.on_lost = turn.cancellation.cancel
        try:
            outcome = turn.compose()
        except ModelError as error:
            loading = turn.choice.built_in and not (error.permanent or draft.text)
            if loading and timezone.now() - reply.message.created_at < WAIT_FOR_OWN_MODEL:
                raise JobPostponed(_("Waiting for the model to load…")) from error
            outcome = Outcome(draft.text, error=str(error))
    save_outcome(reply, lease, outcome, turn.finished_trace())


class Turn:
    def __init__(self, reply: Reply, draft: Draft) -> None:
        if not reply.message.shown:
            raise LeaseLost
        self.reply, self.draft, self.conversation, self.user = reply, draft, reply.conversation, reply.conversation.user
        self.trace, self.cancellation = Trace(), Cancellation()
        self.choice = choice_for(self.conversation.model_id)
        self.model = Metered(self.choice.model, retries=not self.choice.built_in)

    def compose(self) -> Outcome:
        conversation, user = self.conversation, self.user
        question, history = prompt.question_and_history(conversation, self.reply.message.follows)
        text = question.content

        if obeyed := obey(user, conversation.pk, question.said(), temporary=conversation.temporary):
            return self.say("order", Outcome(obeyed.reply, memories=obeyed.memories))
        attachments = read_attachments(conversation, self.draft, self.cancellation)
        if problem := over_budget(user) or (attachments and all_unreadable(conversation, question.pk)):
            return Outcome("", error=problem)

        earlier = prompt.earlier_turns(conversation, history, text, self.model)
        recalled = self.recall(text, earlier)
        skip_library = recalled.about_user and not conversation.sources_only
        scope = Scope(user, [] if skip_library else conversation.collection_ids, attachments)
        prior = self.gather(text, scope, earlier, recalled)
        if recalled.never_told and not (prior.evidence.found or conversation.sources_only):
            return self.say("never told", Outcome(recalled.never_told, abstained=True))
        return self.write(text, earlier, recalled, prior, scope)

    def recall(self, text: str, earlier: list[ChatMessage]) -> Recalled:
        recalled = recall(
            self.user,
            text,
            conversation_id=self.conversation.pk,
            earlier=[turn.content for turn in earlier if turn.role == "user"],
            remote=self.model.remote,
            budget_tokens=prompt.MEMORY_TOKENS,
            temporary=self.conversation.temporary,
        )
        self.trace.reached("recalled")
        return recalled

    def gather(self, text: str, scope: Scope, earlier: list[ChatMessage], recalled: Recalled) -> Prior:
        self.step(_("Searching your documents…"))
        concluded = earlier_conclusions(self.user, text) if recalled.in_use and not recalled.about_user else []
        again = _("Searching again, for “%(query)s”…")
        corrections = Corrections(
            settings.LIBRARY_CORRECTIONS, self.model, lambda query: self.step(again % {"query": query[:120]})
        )
        evidence = gather(text, scope, earlier, sources_only=self.conversation.sources_only, corrections=corrections)
        prior = build_on(concluded, evidence, scope, thorough=is_large(self.model))
        self.trace.searches += evidence.searches
        self.trace.conclusion = prior.conclusion.pk if prior.conclusion else None
        self.trace.reached("searched")
        return prior

    def write(self, text: str, earlier: list[ChatMessage], recalled: Recalled, prior: Prior, scope: Scope) -> Outcome:
        model: ChatModel = self.model
        toolbox = Toolbox(scope, self.conversation.pk, recalled.in_use, self.trace, self.step)
        if tools := (toolbox.tools() if self.choice.uses_tools and not intent.is_small_talk(text) else []):
            model = Researcher(self.model, toolbox, tools)
        self.step(_("Reading what it found…") if prior.evidence.found else _("Thinking…"))
        release_connection()
        for piece in answer(
            text,
            prior.evidence,
            model,
            sources_only=self.conversation.sources_only,
            preamble=[prompt.system_message(self.conversation), *earlier],
            notes="\n".join(filter(None, [recalled.notes, prior.note])),
            cancellation=self.cancellation,
            shown=toolbox.shown if tools else None,
        ):
            if not isinstance(piece, Answer):
                self.add(piece)
        assert isinstance(piece, Answer)
        self.add(warning := caution(piece.content, recalled.memories))
        outcome = Outcome.of(
            replace(piece, content=piece.content + warning), memories=recalled.memories, model=model.name
        )
        is_new = not (prior.conclusion and not prior.conclusion.stale) and not (earlier and intent.is_follow_up(text))
        worth_keeping = recalled.in_use and is_new and prior.evidence.purpose != "summary"
        return replace(outcome, builds_on=self.trace.conclusion, worth_keeping=worth_keeping)

    def step(self, step: str) -> None:
        self.draft.step = step

    def add(self, piece: str) -> None:
        if piece:
            self.trace.reached("first word")
            self.draft.add(piece)

    def say(self, reason: str, outcome: Outcome) -> Outcome:
        """A reply that code wrote."""
        self.trace.decided = reason
        self.add(outcome.content)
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
