"""Grows the tree one summary at a time, so that the work can stop and carry on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from django.db import transaction
from django.db.models import Q

from common.asking import Asker
from common.leases import LeaseLost
from rag.content import blocks_of
from rag.excerpts import without_overlap
from rag.models import HEADING_JOINT, Collection, Document, Passage, Point, Summary
from rag.summaries.writing import Written, summarise_passages, summarise_points

LONGEST_RUN = 3000  # characters of passages for one summary
MOST_CHILDREN = 8

Item = TypeVar("Item")


@dataclass(frozen=True)
class Node:
    title: str
    first: int
    last: int
    chapter: str = ""  # the highest heading above it
    children: Sequence["Node"] = ()

    @property
    def level(self) -> int:
        return 1 + max((child.level for child in self.children), default=-1)

    def from_below(self) -> Iterator["Node"]:
        for child in self.children:
            yield from child.from_below()
        yield self


class DocumentChanged(Exception):
    """It was replaced or deleted while the model was writing."""


def outline(document: Document) -> list[Node]:
    """Children come before their parents, and the root is last."""
    passages = list(document.passages.order_by("position"))
    nodes = [_leaf(run, document) for run in _runs(passages)]
    if not nodes:
        return []
    if len(nodes) > MOST_CHILDREN:
        chapters = groupby(nodes, lambda node: node.chapter)
        nodes = [_above(list(sections), chapter or _title(document)) for chapter, sections in chapters]
    return list(_above(nodes, _title(document)).from_below())


def grow(document: Document, asker: Asker) -> Iterator[Summary]:
    """Yield each summary of the outline, writing those that are missing. Raises ModelError and DocumentChanged."""
    nodes = outline(document)
    known = {(one.level, one.first): one for one in document.summaries.defer("embedding")}
    for node in nodes:
        if (node.level, node.first) not in known:
            children = [known[child.level, child.first] for child in node.children]
            written = _write(document, node, children, asker)
            if asker.cancellation.cancelled:  # what a call that was cut short gave is no summary
                raise LeaseLost
            known[node.level, node.first] = _save(document, node, written, is_root=node is nodes[-1])
        yield known[node.level, node.first]


def summarise_collection(collection: Collection, asker: Asker) -> None:
    """From the roots of its documents. Raises ModelError."""
    roots = Summary.objects.filter(document__collection=collection, is_root=True).order_by("document__name")
    groups = [_points_of([root]) for root in roots]
    while len(groups) > 1:
        joined = ([point for group in some for point in group] for some in _in_groups(groups))
        groups = [summarise_points(collection.name, points, asker).points for points in joined]
    with transaction.atomic():
        Collection.objects.select_for_update(no_key=True).get(pk=collection.pk)
        Summary.objects.filter(collection=collection).delete()
        level = 1 + max((root.level for root in roots), default=0)
        summary = Summary.objects.create(collection=collection, level=level, is_root=True, title=collection.name)
        for point in groups[0] if groups else []:
            Point.objects.create(summary=summary, text=point.text, passage_id=point.passage_id, quote=point.quote)


def drop_summaries(document: Document) -> None:
    Summary.objects.filter(Q(document=document) | Q(collection=document.collection_id or 0)).delete()


def _runs(passages: list[Passage]) -> Iterator[list[Passage]]:
    for _heading, section in groupby(passages, lambda passage: passage.heading):
        run: list[Passage] = []
        for passage in section:
            if run and sum(len(one.text) for one in [*run, passage]) > LONGEST_RUN:
                yield run
                run = []
            run.append(passage)
        yield run


def _leaf(run: list[Passage], document: Document) -> Node:
    path = run[0].heading.split(HEADING_JOINT)
    return Node(path[-1] or _title(document), run[0].position, run[-1].position, chapter="".join(path[1:2]))


def _above(nodes: list[Node], title: str) -> Node:
    while len(nodes) > 1:
        nodes = [
            Node(title, some[0].first, some[-1].last, children=some) if some[1:] else some[0]
            for some in _in_groups(nodes)
        ]
    return nodes[0]


def _in_groups(items: list[Item]) -> list[list[Item]]:
    return [items[start : start + MOST_CHILDREN] for start in range(0, len(items), MOST_CHILDREN)]


def _title(document: Document) -> str:
    return document.title or document.name


def _write(document: Document, node: Node, children: list[Summary], asker: Asker) -> Written:
    if children:
        return summarise_points(node.title, _points_of(children), asker)
    passages = document.passages.filter(position__range=(node.first, node.last)).order_by("position")
    blocks = [block for excerpts in without_overlap(passages) for block in blocks_of(excerpts)]
    teaching = [block for block in blocks if block.teaches] or blocks
    excerpts = [excerpt for block in teaching for excerpt in block.excerpts]
    return summarise_passages(node.title, excerpts, asker) if excerpts else Written([])


def _points_of(summaries: list[Summary]) -> list[Point]:
    points = Point.objects.filter(summary__in=summaries).select_related("passage__document")
    return list(points.defer("passage__embedding", "passage__keywords").order_by("summary__first", "pk"))


@transaction.atomic
def _save(document: Document, node: Node, written: Written, *, is_root: bool) -> Summary:
    unchanged = Document.objects.filter(pk=document.pk, indexed_at=document.indexed_at)
    if not unchanged.select_for_update(no_key=True).exists():
        raise DocumentChanged
    fields = {"last": node.last, "title": node.title, "terms": list(written.terms), "is_root": is_root}
    summary, is_new = document.summaries.get_or_create(level=node.level, first=node.first, defaults=fields)
    if is_new:
        for point in written.points:
            point.summary = summary
        Point.objects.bulk_create(written.points)
    return summary
