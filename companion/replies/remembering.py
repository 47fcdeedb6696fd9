"""Memory's part in one turn. All that it hands to the model passes through here, and is noted as the reply's origin."""

import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from django.db.models import Q
from django.utils.translation import gettext as _

from common.asking import Asker
from common.chat_models import distilling_model
from common.text import as_markdown
from companion.chat import prompt
from companion.chat.models import Message, Reply
from companion.personas import relationship
from companion.replies.survey import Survey
from inference.chat import Cancellation, ChatModel, is_large
from inference.errors import ModelError
from memory import labels, transcript
from memory.classifiers.commands import Command
from memory.commands import CommandResult, run_command
from memory.learning.summaries import sources_of
from memory.privacy import reach
from memory.privacy.screening import looks_private, screen
from memory.recall import prompt as wording
from memory.recall.cautions import allergies_overlooked
from memory.recall.history import search_history
from memory.recall.querying import Query
from memory.recall.recalling import Recalled, ReplyContext, recall
from memory.said import Said
from rag.answering import Reading
from rag.classifiers.labels import stance_of
from search.encoders import embedder
from search.terms import content_terms
from text.sentences import sentences

logger = logging.getLogger(__name__)

MOST_LINKED = 3


class Remembering:
    def __init__(self, reply: Reply, question: Message, history: Sequence[Message], cancellation: Cancellation) -> None:
        self._reply = reply
        self._question = question
        self._history = history
        self._cancellation = cancellation
        self._conversation = reply.conversation
        self._user = reply.conversation.user
        self._command: Command = "none"
        self._command_result = CommandResult()
        self._private = True
        self.is_screened = False
        self.recalled = Recalled(in_use=False)

    @property
    def in_use(self) -> bool:
        return self.recalled.in_use

    def accounts_for(self, reply: str) -> bool:
        """Whether the reply is about the user, and is no guess: it repeats something that it was given, or denies."""
        if self._command == "recall":
            return self._repeats_what_was_given(reply) or not _opens_with_statement(reply)
        return self._command in ("tell", "remember")

    def _repeats_what_was_given(self, reply: str) -> bool:
        """The question's own words do not count, since a guess would repeat those too."""
        given = [memory.text for memory in self.recalled.memories]
        given += [hit.excerpt for hit in self.recalled.past]
        given += [message.content for message in self._history]
        new_terms = set(content_terms(reply)) - set(content_terms(self._question.content))
        return not new_terms.isdisjoint(content_terms(" ".join(given)))

    @property
    def recalled_messages(self) -> list[int]:
        """The earlier messages that the reply is likeliest to rest on, the user's own first."""
        best = sorted(self.recalled.past, key=lambda hit: (hit.said.role != "user", -hit.score))[:MOST_LINKED]
        return [hit.said.message_id for hit in best]

    def begin(self) -> None:
        if not self._conversation.temporary:
            reply = self._reply.message.said()
            transcript.open_reply(self._user, self._conversation.pk, reply, answers=self._question.pk)

    def screen(self) -> None:
        """Until this is called, the message counts as private. So most replies need not wait for it."""
        if self.is_screened:
            return
        self.is_screened = True
        if self._conversation.temporary:
            self._private = looks_private(self._question.content)
            return
        self._screen_messages()
        transcript.work_out_reach(self._user, self._reply.pk)
        self._private = reach.is_withheld(self._user.pk, self._question.pk)

    def _screen_messages(self, before: int | None = None) -> None:
        try:
            screen(self._user.pk, conversation_id=self._conversation.pk, before=before)
        except ModelError as error:
            logger.warning("A message stays in its conversation until it can be screened: %s", error)

    def run_command(self) -> CommandResult:
        """Raises ModelError."""
        self._command = labels.command_in(self._question.content)
        if self._command != "none":
            self.screen()
        earlier_ids = [message.pk for message in self._history if message.role == Message.Role.USER]
        self._command_result = run_command(
            self._user,
            Asker(distilling_model(), background=False, cancellation=self._cancellation),
            self._command,
            self._question.said(),
            conversation_id=self._conversation.pk,
            previous_message_id=earlier_ids[-1] if earlier_ids else None,
            temporary=self._conversation.temporary,
        )
        return self._command_result

    def history_for(self, model: ChatModel) -> list[Said]:
        if not self._history:
            return []
        self._screen_messages(before=self._question.pk)
        said = reach.for_model(self._user.pk, [message.said() for message in self._history], remote=model.remote)
        self.was_given(messages=[one.message_id for one in said])
        return said

    def query(self, text: str) -> Query:
        with suppress(ModelError):
            if embedder().remote:
                self.screen()
        return Query(self._user.pk, text, private=self._private)

    def recall(self, reading: Reading, model: ChatModel, survey: Survey, *, has_passages: bool) -> None:
        conversation = self._conversation
        if conversation.temporary:
            return
        if self._command == "none" and not survey.has_memories:
            self.recalled = Recalled(in_use=not survey.memory_is_off)
            return
        shown_from = self._history[0].pk if self._history else self._question.pk
        context = ReplyContext(
            conversation_id=conversation.pk,
            reply_id=self._reply.pk,
            shown_from=shown_from,
            persona_id=conversation.persona_id,
            remote=model.remote,
            has_passages=has_passages,
        )
        query = self.query(reading.query if reading.follows_up else reading.text)
        budget = prompt.MEMORY_TOKENS_WHEN_ASKED if self._command in ("recall", "tell") else prompt.MEMORY_TOKENS
        recalled = recall(self._user, query, self._command, context, budget_tokens=budget)
        memories = list(dict.fromkeys([*self._command_result.memories, *recalled.memories]))
        self.recalled = replace(recalled, memories=memories)
        messages = [hit.said.message_id for hit in recalled.past]
        if self.recalled.memories or messages:
            self.was_given(messages=messages, memories=[memory.pk for memory in self.recalled.memories])

    def notes(self, model: ChatModel, more: Sequence[str], *, has_passages: bool) -> str:
        """`more` are lines from elsewhere, to stand among the notes."""
        recalled = self.recalled
        lines = list(more)
        persona = self._conversation.persona
        if self.in_use and persona:
            mood = labels.mood_of(self._question.content)
            about_us, summaries = relationship.notes_on(self._user, persona, mood, whole=is_large(model))
            lines += about_us
            if summaries:
                self.was_given(messages=sources_of(summaries))
        parts = [wording.fenced(recalled.memories, recalled.past, self._user.zone, lines)]
        if self._command_result.words:
            parts.append(wording.ALREADY_ANSWERED)
        elif self._command == "tell" and recalled.memories:
            parts.append(wording.TELL)
        elif self._command in ("recall", "tell") and not has_passages:
            parts.append(wording.ASKED if recalled.memories or recalled.past else wording.NOTHING_FOUND)
        return "\n\n".join(filter(None, parts))

    def search_chats(self, words: str, limit: int) -> str:
        """For a model with tools."""
        among = Q(message_id__lt=self._reply.pk) & ~Q(conversation_id=self._conversation.pk)
        hits = search_history(self._user, self.query(words), limit, among=among)
        self.was_given(messages=[hit.said.message_id for hit in hits])
        already_given = [hit.said for hit in self.recalled.past]
        self.recalled.past.extend(hit for hit in hits if hit.said not in already_given)
        return wording.fenced([], hits, self._user.zone)

    def warnings_about(self, reply: str) -> list[str]:
        """A paragraph for each allergy that the model's reply overlooks."""
        warnings = []
        for memory in allergies_overlooked(reply, self.recalled.memories):
            warning = _("Careful. You told me: “%(note)s”") % {"note": as_markdown(memory.text)}
            warnings.append(f"**{warning}**")
        return warnings

    def was_given(self, *, messages: Collection[int] = (), memories: Collection[int] = ()) -> None:
        if not self._conversation.temporary:
            transcript.note_origin(
                self._user,
                self._conversation.pk,
                self._reply.message.said(),
                answers=self._question.pk,
                messages=messages,
                memories=memories,
            )


def _opens_with_statement(reply: str) -> bool:
    spans = sentences(reply)
    if not spans:
        return False
    start, end = spans[0]
    return stance_of(reply[start:end]) == "statement"
