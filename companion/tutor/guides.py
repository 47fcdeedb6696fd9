"""A study guide: an overview, key ideas, terms and likely mistakes, each with the words that it rests on."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db import IntegrityError, transaction
from django.db.models import Prefetch, QuerySet
from django.utils.translation import gettext as _

from common import asking, jobs
from common.asking import TEXT, Asker, text_in
from common.errors import Refused
from common.languages import in_language_of
from common.leases import Lease
from companion.accounts.models import User
from companion.tutor import work
from companion.tutor.models import Guide, Misconception
from rag.access import readable_documents
from rag.checking import Checker
from rag.content import is_list_item
from rag.excerpts import Excerpt, excerpts_of, is_heading
from rag.models import Collection, Document, Point, Summary
from rag.summaries import tree
from rag.summaries.writing import quoted_by

MOST_DOCUMENTS = 200
OPENING = 30  # characters of a sentence

MISCONCEPTION = asking.Question(
    "You are a teacher. Given a fact, write the false sentence that students often believe in its place.",
    {"false": TEXT},
    [
        ("Seasons are caused by the tilt of the Earth.", {"false": "Seasons are caused by the distance from the Sun."}),
        ("Inflation hurts savers, because their money buys less.", {"false": "Inflation makes savings worth more."}),
    ],
    most_tokens=50,
)


@dataclass
class Section:
    title: str
    ideas: list[Point] = field(default_factory=list)


@dataclass
class Chapter:
    """A document's part of a guide."""

    document: Document
    overview: list[Point] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    terms: dict[str, Excerpt] = field(default_factory=dict)
    mistakes: list[Misconception] = field(default_factory=list)


def documents_of(user: User, source: Document | Collection) -> QuerySet[Document]:
    documents = readable_documents(user).filter(passage_count__gt=0).order_by("name")
    return documents.filter(pk=source.pk) if isinstance(source, Document) else documents.filter(collection=source)


def is_complete(user: User, source: Document | Collection) -> bool:
    documents = documents_of(user, source)
    roots = Summary.objects.filter(document__in=documents, is_root=True)
    if roots.count() < documents.count() or _without_misconception(documents).exists():
        return False
    if isinstance(source, Document):
        return True
    top = Summary.objects.filter(collection=source).first()
    return top is not None and not roots.filter(created_at__gt=top.created_at).exists()


@transaction.atomic
def request_guide(user: User, source: Document | Collection) -> None:
    count = documents_of(user, source).count()
    if not count:
        raise Refused(_("There is no text here to write a guide from yet."))
    if count > MOST_DOCUMENTS:
        raise Refused(_("A guide covers 200 documents at most. Make one for each document instead."))
    work.require_budget(user)
    if guide := guide_of(user, source):
        work.carry_on(guide)
        return
    work.require_room(user, Guide)
    guide, _is_new = user.guides.get_or_create(**_naming(source), defaults={"title": source.name[:200]})
    jobs.enqueue(guide)


def guide_of(user: User, source: Document | Collection) -> Guide | None:
    return user.guides.filter(**_naming(source)).first()


def write(guide: Guide, lease: Lease) -> None:
    source = guide.document or guide.collection
    assert source
    documents = list(documents_of(guide.user, source))
    lease.save(done=0, total=sum(len(tree.outline(document)) for document in documents), error="")
    done = 0
    for document in documents:
        with work.working_on(guide, lease) as asker:
            try:
                for summary in tree.grow(document, asker):
                    _add_misconception(summary, asker)
                    done += 1
                    if done > guide.done:  # which is how far an earlier run came
                        lease.advance(done=done)
                    else:
                        lease.save(done=done)
            except (tree.DocumentChanged, IntegrityError) as change:
                raise jobs.JobPostponed(_("A document has changed, so its part is written again.")) from change
    if guide.collection and not is_complete(guide.user, source):
        with work.working_on(guide, lease) as asker:
            tree.summarise_collection(guide.collection, asker)
    with lease.finishing():
        pass


def overview_of(collection: Collection) -> list[Point]:
    return list(_points().filter(summary__collection=collection))


def chapters_of(documents: list[Document]) -> Iterator[Chapter]:
    """As much as is written so far."""
    for document in documents:
        chapter = Chapter(document)
        summaries = document.summaries.defer("embedding").prefetch_related(Prefetch("points", _points()))
        for summary in summaries.order_by("first", "level"):
            if summary.level == 0:
                _add_leaf(chapter, summary)
            elif summary.is_root:
                chapter.overview = list(summary.points.all())
        if chapter.sections:
            yield chapter


def _naming(source: Document | Collection) -> dict[str, Document | Collection]:
    return {"document" if isinstance(source, Document) else "collection": source}


def _points() -> QuerySet[Point]:
    points = Point.objects.select_related("passage__document", "misconception")
    return points.defer("passage__embedding", "passage__keywords")


def _without_misconception(documents: QuerySet[Document]) -> QuerySet[Summary]:
    leaves = Summary.objects.filter(document__in=documents, level=0, points__isnull=False)
    return leaves.exclude(points__misconception__isnull=False)


def _add_misconception(summary: Summary, asker: Asker) -> None:
    """One for each summary of passages, kept only if the document contradicts it."""
    point = _points().filter(summary=summary).first()
    if summary.level or not point or Misconception.objects.filter(point__summary=summary).exists():
        return
    belief = text_in(asker.ask(MISCONCEPTION, point.text + in_language_of(point.text)).get("false"))
    if belief and Checker(quoted_by(point), background=True).check_or_raise(belief).verdict != "contradicted":
        belief = ""
    if not asker.cancellation.cancelled:
        Misconception.objects.get_or_create(point=point, defaults={"belief": belief})


def _add_leaf(chapter: Chapter, summary: Summary) -> None:
    points = list(summary.points.all())
    if not points:
        return
    if not chapter.sections or chapter.sections[-1].title != summary.title:
        chapter.sections.append(Section(summary.title))
    chapter.sections[-1].ideas += points
    beliefs = (getattr(point, "misconception", None) for point in points)
    chapter.mistakes += [one for one in beliefs if one and one.belief]

    passages = chapter.document.passages.filter(position__range=(summary.first, summary.last)).order_by("position")
    excerpts = [excerpt for passage in passages for excerpt in excerpts_of(passage)]
    sentences = [excerpt for excerpt in excerpts if not is_heading(excerpt)]
    for term in summary.terms:
        holders = [one for one in sentences if term.casefold() in one.text.casefold()]
        if holders and term.casefold() not in map(str.casefold, chapter.terms):
            chapter.terms[term] = _explanation_of(term, holders)


def _explanation_of(term: str, holders: list[Excerpt]) -> Excerpt:
    """The sentence that explains a term tends to open with it. Lists, such as a section's aims, come last."""

    def rank(excerpt: Excerpt) -> tuple[bool, int]:
        place = excerpt.text.casefold().index(term.casefold())
        return is_list_item(excerpt.text), min(place, OPENING)

    return min(holders, key=rank)
