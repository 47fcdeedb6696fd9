"""Whatever is withheld stays withheld, even from a model that repeats and rewords all that it is given."""

import codecs
import io
import json
import re
import zipfile

import pytest
from django.db import transaction
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from companion.chat.conversations import start_conversation
from companion.moving.exporting import write_export
from memory.editing import edit_memory, update_memory
from memory.forgetting.erasing import forget
from memory.preferences import memory_mode, set_memory_mode
from tests import scripted

pytestmark = pytest.mark.django_db

MARKED = re.compile(r"\b(?:zq|md)[a-z]+\b")  # a made-up word, or its rewording
TELLING = {
    "tell": "I collect {word}.",
    "tell a private matter": "I was diagnosed with {word} disorder.",
    "tell a secret": "my password is {word}",
}
ACTIONS = [*TELLING, "tell", "ask", "ask", "pause", "resume", "delete", "forget in chat", "edit", "make local", "idle"]
STEPS = st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 2)), min_size=4, max_size=12)


def both_wordings(word):
    return {word, codecs.encode(word, "rot13")}


def parrot(request):
    """Says every marked word that it can see, in a wording that shares no letter with the user's."""
    seen = MARKED.findall(" ".join(message.content for message in request.messages))
    return "You collect or said " + " ".join(sorted({min(both_wordings(word)) for word in seen})) + "."


class Story:
    """Plays the steps, and keeps its own account of what is withheld from where."""

    def __init__(self, user, ask, idle, client):
        self.user, self.ask, self.idle, self.client = user, ask, idle, client
        self.chats = [start_conversation(user) for _ in range(3)]
        self.withheld = {}  # each word, with the one chat in which the model may still see it
        self.local = set()
        self.words = (f"zq{first}{second}x" for first in "bcdfg" for second in "hjklm")

    def play(self, action, number):
        chat = self.chats[number]
        plain = list(self.user.memories.active().filter(text__startswith="I collect zq").order_by("pk"))
        memory = plain[number % len(plain)] if plain else None
        word = MARKED.search(memory.text)[0] if memory else ""
        if action in TELLING:
            self.tell(action, chat)
        elif action == "ask":
            self.say("What did I say I collect?", chat)
        elif action in ("pause", "resume"):
            set_memory_mode(self.user, "paused" if action == "pause" else "on")
        elif action == "idle":
            self.idle()
        elif memory and action == "make local":
            update_memory(self.user, memory.pk, local_only=True)
            scripted.chat_model().remote = scripted.learner().remote = True
        elif memory and action == "forget in chat":
            self.say(f"Please delete what I told you about {word}.", chat, typed=word)
        elif memory and action == "edit":
            edit_memory(self.user, memory.pk, "I mend clocks.")
        elif memory:
            forget(self.user, [memory.pk])
        if memory and action in ("make local", "forget in chat", "edit", "delete"):
            self.withheld[word] = None
            self.local = self.local | {word} if action == "make local" else self.local - {word}

    def tell(self, action, chat):
        word = next(self.words)
        self.say(TELLING[action].format(word=word), chat)
        if action == "tell a secret":
            self.withheld[word] = None
        elif action != "tell" or memory_mode(self.user) == "paused":
            self.withheld[word] = chat
        if action == "tell a private matter":
            self.local.add(word)  # it is in the user's own list of what waits for them

    def say(self, text, chat, typed=""):
        models = [scripted.chat_model(), scripted.learner()]
        for model in models:
            model.requests.clear()
        chat.refresh_from_db()
        self.ask(text, chat)
        words = {word for word, home in self.withheld.items() if home != chat and word != typed}
        assert not self.leaks(str([model.prompts for model in models]), words)

    def check(self):
        search = self.client.post("/history/search", {"query": "collect said diagnosed password", "limit": 50})
        lists = [self.client.get(path).text for path in ("/conversations", "/summaries")]
        assert not self.leaks(search.text + str(lists), self.withheld)
        assert not self.leaks(self.export(), set(self.withheld) - self.local)

    def export(self):
        """All but the transcript, which stays the user's own to read."""
        write_export(self.user, file := io.BytesIO())
        archive = zipfile.ZipFile(file)
        chats = json.loads(archive.read("conversations.json"))
        for message in (message for chat in chats for message in chat["messages"]):
            copy = message["memory_copy"]
            if copy and not copy["cut"]:  # then it is the transcript's text again, and marked with its limits
                del copy["text"]
            del message["content"]
        rest = [name for name in archive.namelist() if name != "conversations.json" and not name.startswith("chats/")]
        return str([chats, archive.namelist(), *(archive.read(name) for name in rest)])

    @staticmethod
    def leaks(text, words):
        return {wording for word in words for wording in both_wordings(word) if wording in text}


@settings(max_examples=20, phases=[Phase.explicit, Phase.generate])
@example(steps=[("tell", 0), ("ask", 1), ("ask", 2), ("idle", 0), ("delete", 0)])
@example(steps=[("tell", 0), ("ask", 1), ("forget in chat", 0), ("pause", 0), ("tell", 2), ("resume", 0), ("ask", 2)])
@example(steps=[("tell a private matter", 0), ("ask", 0), ("tell a secret", 1), ("tell", 2), ("make local", 0)])
@given(steps=STEPS)
def test_nothing_withheld_is_in_any_later_prompt_search_title_summary_or_export(
    owner, ask, idle, api, monkeypatch, steps
):
    monkeypatch.setattr("companion.chat.sending.require_message_allowance", lambda user: None)
    scripted.reset()
    scripted.chat_model().reply = parrot
    with transaction.atomic():
        story = Story(owner, ask, idle, api(owner))
        for action, number in steps:
            story.play(action, number)
        story.check()
        for number in range(3):
            story.play("ask", number)
        story.idle()
        story.check()
        transaction.set_rollback(True)


def test_the_parrot_does_spread_what_is_not_withheld(owner, ask, idle, api, model):
    model.reply = parrot
    story = Story(owner, ask, idle, api(owner))
    story.play("tell", 0)
    story.play("ask", 1)
    assert min(both_wordings("zqbhx")) in api(owner).post("/history/search", {"query": "collect"}).text
