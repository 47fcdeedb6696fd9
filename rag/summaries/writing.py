"""Has the model write one summary, and keeps the sentences that its sources bear out."""

from collections.abc import Sequence
from dataclasses import dataclass

from common.asking import TEXT, Asker, Question, texts_in
from common.languages import in_language_of
from rag.checking import Checker
from rag.excerpts import Excerpt, excerpts_of, one_quote
from rag.models import Point

MOST_POINTS, MOST_TERMS = 3, 4
DRAWN_FROM = 0.6  # closeness in meaning

_SENTENCES = {"type": "array", "items": TEXT, "minItems": 1, "maxItems": MOST_POINTS}

OF_PASSAGES = Question(
    "You make revision notes. From the text, give the two or three ideas that a student must know, each as one short "
    "sentence that stands alone and keeps close to the text. Leave out captions, links and exercises. Then give the "
    "technical terms that the text explains.",
    {"ideas": _SENTENCES, "terms": {"type": "array", "items": TEXT, "maxItems": MOST_TERMS}},
    [
        (
            "Inflation\nInflation is a general rise in prices. The chart shows it since 1990. It hurts savers, because "
            "their money buys less. A central bank fights it by raising the base rate, the interest at which it lends.",
            {
                "ideas": [
                    "Inflation hurts savers, because their money buys less.",
                    "A central bank fights inflation by raising the base rate.",
                ],
                "terms": ["inflation", "base rate"],
            },
        )
    ],
    most_tokens=200,
)
OF_SUMMARIES = Question(
    "You make revision notes. Sum up these notes in two or three short sentences that cover them from start to end. "
    "Add nothing.",
    {"ideas": _SENTENCES},
    [
        (
            "Money\nInflation hurts savers. A central bank fights inflation by raising the base rate. A high base rate "
            "makes loans dear. Firms then invest less. Unemployment rises when firms invest less.",
            {
                "ideas": [
                    "A central bank fights inflation, which hurts savers, by raising the base rate.",
                    "Dear loans make firms invest less, so unemployment rises.",
                ]
            },
        )
    ],
    most_tokens=200,
)


@dataclass(frozen=True)
class Written:
    points: list[Point]  # unsaved
    terms: Sequence[str] = ()


def summarise_passages(title: str, excerpts: Sequence[Excerpt], asker: Asker) -> Written:
    """If none of the model's sentences holds, the text's first one stands for it. Raises ModelError."""
    text = " ".join(excerpt.text for excerpt in excerpts)
    answer = asker.ask(OF_PASSAGES, f"{title}\n{text}{in_language_of(text)}")
    terms = [term for term in texts_in(answer.get("terms")) if term and term.casefold() in text.casefold()]
    points = _borne_out(texts_in(answer.get("ideas")), excerpts, loosely=False)
    opening = Point(text=excerpts[0].text, passage_id=excerpts[0].passage_id, quote=excerpts[0].text)
    return Written(points or [opening], terms[:MOST_TERMS])


def summarise_points(title: str, points: Sequence[Point], asker: Asker) -> Written:
    """Raises ModelError."""
    if len(points) <= MOST_POINTS:
        return Written(_copies(points))
    text = " ".join(point.text for point in points)
    answer = asker.ask(OF_SUMMARIES, f"{title}\n{text}{in_language_of(text)}")
    excerpts = list(dict.fromkeys(excerpt for point in points for excerpt in quoted_by(point)))
    written = _borne_out(texts_in(answer.get("ideas")), excerpts, loosely=True)
    return Written(written or _copies(points[:: len(points) // MOST_POINTS][:MOST_POINTS]))


def quoted_by(point: Point) -> list[Excerpt]:
    start = point.passage.text.find(point.quote)
    return [excerpt for excerpt in excerpts_of(point.passage) if start <= excerpt.start < start + len(point.quote)]


def _borne_out(sentences: list[str], excerpts: Sequence[Excerpt], *, loosely: bool) -> list[Point]:
    """A sentence that sums up many is entailed by none of them, so `loosely` it need only be close to one."""
    checker, points = Checker(excerpts, background=True), []
    for sentence in dict.fromkeys(sentences[:MOST_POINTS]):
        check = checker.check_or_raise(sentence)
        if check.verdict == "supported":
            sources = list(check.excerpts)
        elif loosely and check.verdict == "unsupported" and check.nearest and check.closeness >= DRAWN_FROM:
            sources = [check.nearest]
        else:
            continue
        points.append(Point(text=sentence, passage_id=sources[0].passage_id, quote=one_quote(sources)))
    return points


def _copies(points: Sequence[Point]) -> list[Point]:
    return [Point(text=point.text, passage_id=point.passage_id, quote=point.quote) for point in points]
