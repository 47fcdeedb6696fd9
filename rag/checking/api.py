"""The check's part of the JSON API."""

from collections.abc import Sequence

from django.http import Http404
from ninja import Field, Router, Schema

from common.access import UserRequest
from common.api import Id, Text
from rag.access import Scope
from rag.checking import Verdict
from rag.checking.work import Work
from rag.excerpts import Excerpt

router = Router(tags=["Library"])


class VerifyIn(Schema):
    text: Text = Field(description="Up to 20,000 characters and 300 sentences.")
    collections: list[Id] | None = Field(None, description="All that you may read, if left out.")


class SourceQuote(Schema):
    document_id: int
    document_title: str
    page: int | None
    quote: str


class CheckedSentence(Schema):
    text: str
    verdict: Verdict
    citations: list[SourceQuote] = Field(description="What supports or contradicts it, best first.")
    nearest: list[SourceQuote] = Field(description="What came closest, where nothing settles it.")


class VerifyOut(Schema):
    sentences: list[CheckedSentence] = Field(description="Joined, their texts are the whole text.")
    problem: str = Field(description="Why sentences went unchecked, if a model was away.")


@router.post("/verify", response=VerifyOut)
def verify(request: UserRequest, body: VerifyIn) -> VerifyOut:
    """Marks each sentence by what the documents say. The text is not stored."""
    scope = Scope(request.user, body.collections)
    if body.collections and scope.collections().count() < len(set(body.collections)):
        raise Http404
    return report(body.text, scope)


def report(text: str, scope: Scope) -> VerifyOut:
    sentences, problem = [], ""
    for sentence in Work(text, scope).sentences():
        check = sentence.check
        problem = problem or check.problem
        nearest = [check.nearest] if check.nearest and not check.excerpts else []
        sentences.append(
            CheckedSentence(
                text=sentence.text, verdict=check.verdict, citations=_quotes(check.excerpts), nearest=_quotes(nearest)
            )
        )
    return VerifyOut(sentences=sentences, problem=problem)


def _quotes(excerpts: Sequence[Excerpt]) -> list[SourceQuote]:
    return [
        SourceQuote(document_id=one.document_id, document_title=one.title, page=one.page, quote=one.text)
        for one in excerpts
    ]
