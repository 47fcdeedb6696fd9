"""One turn, from a waiting reply to a finished one."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from common.chat_models import chat_model
from common.database import release_connection
from common.jobs import JobFailed, JobPostponed
from common.leases import Lease, LeaseLost
from companion.chat import prompt
from companion.chat.conversations import attachment_ids
from companion.chat.drafts import Draft, drafting
from companion.chat.models import Conversation, Reply
from companion.chat.outcome import Outcome, save_outcome
from inference.chat import Cancellation, ChatModel
from inference.errors import ModelError
from memory.cautions import caution
from memory.commands import obey
from memory.recall import recall
from rag.access import Scope
from rag.answering import Answer, answer, gather
from rag.models import Document

WAIT_FOR_OWN_MODEL = timedelta(minutes=3)


def take_turn(reply: Reply, lease: Lease) -> None:
    model, cancellation = chat_model(), Cancellation()
    lease.on_lost = cancellation.cancel
    with drafting(reply) as draft:
        try:
            outcome = Turn(reply, model, draft, cancellation).compose()
        except ModelError as error:
            loading = not (model.remote or error.permanent or draft.text)
            if loading and timezone.now() - reply.message.created_at < WAIT_FOR_OWN_MODEL:
                raise JobPostponed(_("Waiting for the model to load…")) from error
            outcome = Outcome(draft.text, error=str(error))
    save_outcome(reply, lease, outcome)


@dataclass
class Turn:
    reply: Reply
    model: ChatModel
    draft: Draft
    cancellation: Cancellation
    conversation: Conversation = field(init=False)

    def __post_init__(self) -> None:
        found = Reply.objects.select_related("message", "conversation__user").filter(pk=self.reply.pk).first()
        if found is None or not found.message.shown:
            raise LeaseLost
        self.reply.message, self.reply.conversation = found.message, found.conversation
        self.conversation = found.conversation

    def compose(self) -> Outcome:
        conversation, user, model = self.conversation, self.conversation.user, self.model
        question, history = prompt.question_and_history(conversation, self.reply.message.follows)
        text = question.content

        obeyed = obey(user, conversation.pk, question.said(), temporary=conversation.temporary)
        if obeyed:
            return self.say(Outcome(obeyed.reply, memories=obeyed.memories))

        attachments = self.read_attachments()
        earlier = prompt.earlier_turns(conversation, history, text, model)
        recalled = recall(
            user,
            text,
            conversation_id=conversation.pk,
            earlier=[turn.content for turn in earlier if turn.role == "user"],
            remote=model.remote,
            budget_tokens=prompt.MEMORY_TOKENS,
            temporary=conversation.temporary,
        )
        notes, memories = recalled.notes, recalled.memories

        skip_library = recalled.about_user and not conversation.sources_only
        scope = Scope(user, [] if skip_library else conversation.collection_ids, attachments)
        self.draft.step = _("Searching your documents…")
        evidence = gather(text, scope, earlier, sources_only=conversation.sources_only)
        if recalled.never_told and not (evidence.found or conversation.sources_only):
            return self.say(Outcome(recalled.never_told, abstained=True))

        self.draft.step = _("Reading what it found…") if evidence.found else _("Thinking…")
        release_connection()
        for piece in answer(
            text,
            evidence,
            model,
            sources_only=conversation.sources_only,
            preamble=[prompt.system_message(conversation), *earlier],
            notes=notes,
            cancellation=self.cancellation,
        ):
            if isinstance(piece, Answer):
                if warning := caution(piece.content, memories):
                    self.draft.add(warning)
                return Outcome.of(replace(piece, content=piece.content + warning), memories=memories, model=model.name)
            self.draft.add(piece)
        raise JobFailed(_("The model ended without an answer."))

    def say(self, outcome: Outcome) -> Outcome:
        self.draft.add(outcome.content)
        return outcome

    def read_attachments(self) -> Sequence[int]:
        """The files attached to this conversation, once a worker has read them."""
        ids = attachment_ids(self.conversation.messages.filter(shown=True))
        waiting = Document.objects.filter(pk__in=ids, status__in=["queued", "processing"])
        while ids and (document := waiting.first()):
            if self.cancellation.cancelled:
                raise LeaseLost
            self.draft.step = _("Reading %(name)s…") % {"name": document.name[:150]}
            release_connection()
            time.sleep(0.3)
        just_sent = attachment_ids(self.conversation.messages.filter(pk=self.reply.message.follows)) if ids else []
        failed = Document.objects.filter(pk__in=just_sent, status="failed")
        if just_sent and len(failed) == len(just_sent):
            raise JobFailed(" ".join(f"{document.name}: {document.error}" for document in failed))
        return ids
