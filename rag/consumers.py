"""Live status on the library's pages."""

from collections.abc import Mapping

from django.http import HttpRequest, QueryDict
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from common.consumers import PageConsumer
from rag import listing
from rag.access import readable_collections, readable_documents
from rag.models import LIBRARY_GROUP
from rag.quota import quota_of


class LibraryConsumer(PageConsumer):
    """Sends only the parts that changed, so that the rest stays put under the pointer while files are read."""

    _sent: dict[str, str] = {}

    def parts(self) -> dict[str, str]:
        """The HTML of each live element, by any name."""
        raise NotImplementedError

    def concerns(self, event: dict[str, object]) -> bool:
        return all(event.get(key) == value for key, value in self.route.items())

    def snapshot(self) -> str:
        parts = self.parts()
        before, self._sent = self._sent, parts
        return "".join(html for name, html in parts.items() if before.get(name) != html)

    async def document_changed(self, event: dict[str, object]) -> None:
        if self.concerns(event):
            await self.refresh(event)

    async def collection_changed(self, event: dict[str, object]) -> None:
        await self.refresh(event)

    @property
    def query(self) -> QueryDict:
        return QueryDict(self.scope["query_string"])

    def draw(self, template: str, context: Mapping[str, object]) -> str:
        request = HttpRequest()
        request.user = self.user
        request.GET = self.query
        return render_to_string(f"library/{template}.html", context, request)


class CollectionConsumer(LibraryConsumer):
    _listed: tuple[int, ...] = ()

    def authorise(self) -> list[str]:
        get_object_or_404(readable_collections(self.user), pk=self.route["collection_id"])
        return [LIBRARY_GROUP]

    def parts(self) -> dict[str, str]:
        context = listing.collection_context(self.user, self.route["collection_id"], self.query)
        page = context["documents"]
        parts = {"tabs": self.draw("collection_tabs", context)}
        if context["collection"].is_own:
            parts["quota"] = self.draw("quota", {"quota": quota_of(self.user.pk)})
        listed = (page.paginator.num_pages, *(document.pk for document in page))
        rows = {str(row.pk): self.draw("document_row", {**context, "document": row}) for row in page}
        if listed == self._listed:
            return parts | rows
        self._listed, self._sent = listed, dict(rows)  # the list brings its rows along
        return parts | {"list": self.draw("document_list", context)} | rows


class DocumentConsumer(LibraryConsumer):
    def authorise(self) -> list[str]:
        get_object_or_404(readable_documents(self.user), pk=self.route["document_id"])
        return [LIBRARY_GROUP]

    def parts(self) -> dict[str, str]:
        context = listing.document_context(self.user, self.route["document_id"], self.query)
        return {name: self.draw(name, context) for name in ("document_header", "document_state", "passages")}
