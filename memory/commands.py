"""Carries out what a chat message asks of memory. Code words the outcome, so that it tells what was really done."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from common.asking import Asker
from common.text import as_markdown
from common.users import User
from memory.classifiers.commands import FORGETTING, Command
from memory.forgetting import requests, undoable
from memory.learning.messages import learn_from, readable
from memory.learning.realness import asks_to_keep
from memory.models import Forgetting, Memory, Preferences, Utterance
from memory.preferences import memory_mode
from memory.privacy.screening import blank_secret
from memory.privacy.second_look import gives_a_secret
from memory.privacy.secrets import without_secrets
from memory.said import Said

MOST_NAMED = 8


@dataclass(frozen=True)
class CommandResult:
    words: str = ""  # for the reply
    is_whole_reply: bool = False  # the message asked for nothing else
    memories: Sequence[Memory] = ()  # those that it has just kept


def run_command(
    user: User,
    asker: Asker,
    command: Command,
    said: Said,
    *,
    conversation_id: int,
    previous_message_id: int | None,
    temporary: bool,
) -> CommandResult:
    """`previous_message_id` is the user's message before this one, which a "yes" may confirm. Raises ModelError."""
    if temporary:
        return _in_a_temporary_chat(asker, command, said)
    # It is read as it was typed, and memory has no copy of it while memory is off.
    request = Utterance(
        user=user, conversation_id=conversation_id, message_id=said.message_id, said_at=said.said_at, text=said.text
    )
    if previous_message_id:
        if forgetting := requests.carry_out_if_agreed(asker, request, previous_message_id):
            return CommandResult(_report(forgetting), is_whole_reply=True)
    if command in FORGETTING:
        if forgetting := requests.carry_out(asker, request, command):
            # A request that reached nothing may have been none, so the message is answered as well.
            is_whole_reply = _reached_something(forgetting) and command != "forget_and_ask"
            return CommandResult(_report(forgetting), is_whole_reply=is_whole_reply)
    if command == "remember" and asks_to_keep(asker, without_secrets(said.text)):
        return _remember(user, asker, said)
    return CommandResult()


def _reached_something(forgetting: Forgetting) -> bool:
    if forgetting.state == Forgetting.State.ASKED:
        return True
    return forgetting.memory_count > 0 or len(forgetting.message_ids) > 1  # one is the request itself


def _in_a_temporary_chat(asker: Asker, command: Command, said: Said) -> CommandResult:
    to_forget = command in FORGETTING and requests.asks_to_forget(asker, said.text)
    to_remember = command == "remember" and asks_to_keep(asker, without_secrets(said.text))
    if to_forget or to_remember:
        return CommandResult(_("This is a temporary chat, which neither reads nor changes your memories."))
    return CommandResult()


def _report(forgetting: Forgetting) -> str:
    if forgetting.state == Forgetting.State.ASKED:
        return _("Shall I forget everything that I know about you, and all our earlier chats? Say yes, and I will.")
    undo = _("You can undo this for ten minutes. After that it is erased for good.")
    if forgetting.scope == Forgetting.Scope.EVERYTHING:
        return f"{_('I have forgotten everything about you.')} {undo}"
    if memories := undoable.memories_of(forgetting):
        named = [f"- {as_markdown(memory.text)}" for memory in memories[:MOST_NAMED]]
        if more := len(memories[MOST_NAMED:]):
            named.append("- " + _("and %(count)d more") % {"count": more})
        return "\n".join([_("I have forgotten this:"), "", *named, "", undo])
    count = len(forgetting.message_ids) - 1  # without the request itself
    if count:
        done = ngettext(
            "I had no note of that, but I have forgotten the message in which you said it.",
            "I had no note of that, but I have forgotten the messages in which you said it.",
            count,
        )
        return f"{done} {undo}"
    return _("I found nothing about that, so nothing was deleted. My memories shows all that I keep.")


def _remember(user: User, asker: Asker, said: Said) -> CommandResult:
    """The model answers the message in any case. Code adds only what the model could not know."""
    mode = memory_mode(user)
    if mode == Preferences.Mode.OFF:
        return CommandResult(_("Memory is switched off, so I have not kept that. You can switch it on in My memories."))
    if mode == Preferences.Mode.PAUSED:
        return CommandResult(_("Learning is paused, so I have not kept that. You can resume it in My memories."))
    this_message = Utterance.objects.filter(user=user, message_id=said.message_id)
    source = readable(user, asker).filter(user=user, message_id=said.message_id).first()
    if source and gives_a_secret(asker, source.text):
        blank_secret(source)
    if this_message.filter(cut=True).exists():
        return CommandResult(_("I have not kept that. Passwords, keys and card numbers never go into memory."))
    if source:
        learn_from(user, asker, source, asked_to=True)
    elif this_message.filter(distilled=False).exists():
        return CommandResult()  # it has yet to be screened, and the worker will see to it
    kept = list(Memory.objects.filter(user=user, mentions__message_id=said.message_id).light())
    if not kept:
        return CommandResult(
            _("I could not tell what to remember, so I have kept nothing. You can add it in My memories.")
        )
    if any(memory.status == Memory.Status.PENDING for memory in kept):
        return CommandResult(
            _("That is a private matter, so it waits unused until you choose “Keep” under your message.")
        )
    return CommandResult(memories=[memory for memory in kept if not memory.local_only])
