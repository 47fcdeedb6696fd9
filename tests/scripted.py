"""Models that behave as a test tells them to, behind the real interfaces."""

import json
import re
import zlib

import numpy as np

from inference.chat import Finished, Text, ToolCall
from inference.encoders import Judgement, Reading
from inference.errors import ModelError

STOP_WORDS = set("a an and are do does for how i in is it my of on the to was what when where which who".split())


def words(text):
    return [word.removesuffix("s") for word in re.findall(r"\w+", text.casefold()) if word not in STOP_WORDS]


class ScriptedChat:
    """Set `reply` for ordinary requests and `structured` for those with a schema.

    Each is a string, a list of pieces, or a function of the request that returns either. An exception is raised.
    """

    name = "scripted"

    def __init__(self):
        self.remote = False
        self.context_tokens = 4096
        self.reading_speed = None
        self.reply = "All right."
        self.structured = "{}"
        self.requests = []

    @property
    def prompts(self):
        return ["\n".join(message.content for message in request.messages) for request in self.requests]

    def stream(self, request):
        self.requests.append(request)
        script = self.structured if request.schema else self.reply
        script = script(request) if callable(script) else script
        if isinstance(script, Exception):
            raise script
        for piece in re.findall(r"\s*\S+", script) if isinstance(script, str) else script:
            if request.cancellation.cancelled:
                yield Finished("cancelled")
                return
            if isinstance(piece, Exception):
                raise piece
            yield piece if isinstance(piece, ToolCall) else Text(piece)
        yield Finished("stop")

    def complete(self, request):
        return "".join(event.text for event in self.stream(request) if isinstance(event, Text))


def answer_for_memory(fields, about):
    """What a literal-minded model would say to each of memory's questions, which are told apart by their fields."""
    lines = about.split("\n")
    if "facts" in fields:
        sentences = re.findall(r"\b(?:I|My) [^.?]+(?:\.|$)", lines[-1])
        return {"facts": ["life: " + sentence.rstrip(".") + "." for sentence in sentences]}
    if "relation" in fields:
        return {"relation": "replaces" if all("I live in" in line for line in lines) else "both"}
    if "numbers" in fields:
        wanted = set(words(lines[-1]))
        return {"numbers": [place for place, line in enumerate(lines[:-1], 1) if wanted & set(words(line))]}
    if "theme" in fields:
        return {"theme": max(words(about), key=len, default=""), "summary": about}
    if "when" in fields:
        return {"when": "tomorrow", "past": False, "sentence": about.replace("tomorrow", "on DATE")}
    if "topic" in fields:
        return {"topic": "health" if "diagnosed" in about else "none"}
    if "secret" in fields:
        return {"secret": about.partition("password is ")[2]}
    return {"is": "own life", "store": True, "erase": True, "yes": about.lower().startswith("yes")}


def answer_for_tutor(fields, about):
    """What a literal-minded model would say to each of the tutor's questions, which are told apart by their fields."""
    lines = about.split("\n")
    sentences = re.findall(r"[A-Z][^.]+\.", "\n".join(lines[1:]).partition("\n\n")[0].replace("\n", " "))
    if "answer" in fields:
        key = lines[1].removeprefix("Fact: ")
        question = f"Why {' '.join(key.split()[:2]).lower()}?"
        return {"question": question, "answer": key, "false": ["Ice burns.", "Owls dig canals.", "Moss sings."]}
    if "grade" in fields:
        key, given = (set(re.findall(r"\w{4,}", line.partition(": ")[2].lower())) for line in lines[-2:])
        return {"grade": ["wrong", "partly", "right"][min(len(key & given), 2)], "missing": "Look at the banks."}
    if "ideas" in fields:
        return {"ideas": sentences[:2], "terms": ["meander", "glacier"]}
    if "wants" in fields:
        wants = "quiz" if "quiz" in about.lower() else "lesson" if "teach" in about.lower() else "neither"
        return {"wants": wants, "subject": about.partition(" on ")[2]}
    vetting = {"about": "the subject", "true": [], "key": "a definite answer"}
    return vetting | {"reply": "an answer", "chooses": "none", "hint": "Picture a map.", "false": "Moss sings."}


def scripted_learner():
    """Its `answers` overrule the literal ones."""

    def structured(request):
        fields = request.schema["properties"]
        answer = answer_for_memory(fields, request.messages[-1].content) | model.answers
        return json.dumps({name: value for name, value in answer.items() if name in fields})

    model = ScriptedChat()
    model.structured, model.answers = structured, {}
    return model


class ScriptedEmbedder:
    """Texts are alike when they share words. Set `error` to play an absent model."""

    def __init__(self):
        self.name = "scripted"
        self.remote = False
        self.dimensions = 384
        self.error = None
        self.seen = []

    def embed(self, texts, kind, *, background=False):
        if self.error:
            raise self.error
        self.seen += texts
        vectors = np.zeros((len(texts), self.dimensions), dtype=np.float32)
        for row, text in zip(vectors, texts, strict=True):
            for word in words(text) or [""]:
                row[zlib.crc32(word.encode()) % self.dimensions] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class ScriptedReranker:
    """Scores from -10 to 10 by the share of the query's words that a text holds."""

    name = "scripted"

    def __init__(self):
        self.error = None

    def score(self, query, texts, *, background=False):
        if self.error:
            raise self.error
        wanted = set(words(query))
        return [20 * len(wanted & set(words(text))) / max(len(wanted), 1) - 10 for text in texts]


class ScriptedReader:
    """Absent, unless `answers` is a list: then it points at the first of them in a text, or finds no answer."""

    def __init__(self):
        self.answers = None

    def read(self, question, texts):
        if self.answers is None:
            raise ModelError("This installation has no reader.")
        return [self._read(text) for text in texts]

    def _read(self, text):
        found = (Reading(text.index(one), text.index(one) + len(one), 12) for one in self.answers if one in text)
        return next(found, Reading(0, 0, -25))


class ScriptedEntailment:
    """A premise entails a claim if it holds four fifths of its words.

    It contradicts one that holds a word of `opposites` where the premise holds the other. Set `error` to play an absent model.
    """

    def __init__(self):
        self.multilingual = True
        self.opposites = [("raises", "lowers")]
        self.error = None
        self.seen = []

    def judge(self, pairs, *, background=False):
        if self.error:
            raise self.error
        self.seen += pairs
        return [self._judge(set(words(premise)), set(words(claim))) for premise, claim in pairs]

    def _judge(self, held, claimed):
        for pair in self.opposites:
            both = set(words(" ".join(pair)))
            if both & (claimed - held) and both & (held - claimed):
                return Judgement(0, 1)
        return Judgement(1, 0) if len(claimed & held) >= 0.8 * len(claimed) else Judgement(0, 0.1)


current = {}


def reset():
    current.update(
        chat=ScriptedChat(), embedder=ScriptedEmbedder(), reranker=ScriptedReranker(), reader=ScriptedReader()
    )
    current["multilingual_reranker"] = ScriptedReranker()
    current["entailment"] = ScriptedEntailment()
    current["learner"] = scripted_learner()


def chat_model():
    return current["chat"]


def learner():
    return current["learner"]


def embedder():
    return current["embedder"]


def reranker():
    return current["reranker"]


def entailment():
    return current["entailment"]


def multilingual_reranker():
    return current["multilingual_reranker"]


def reader():
    return current["reader"]


def no_embedder():
    raise ModelError("Shared words say nothing of meaning, so the classifiers go by spelling alone.", permanent=True)
