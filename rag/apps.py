from django.apps import AppConfig
from django.db.models.signals import pre_delete
from django.utils.translation import gettext_lazy as _


class LibraryConfig(AppConfig):
    name = "rag"
    verbose_name = _("Library")

    def ready(self) -> None:
        from rag.changes import on_document_change
        from rag.documents import clear_away
        from rag.summaries.tree import drop_summaries

        # A signal, because documents also go when Django cascades from a collection or an account.
        pre_delete.connect(clear_away, sender="rag.Document")
        on_document_change(drop_summaries)
