from django.apps import AppConfig
from django.db.models.signals import pre_delete
from django.utils.translation import gettext_lazy as _


class LibraryConfig(AppConfig):
    name = "rag"
    verbose_name = _("Library")

    def ready(self) -> None:
        from rag.documents import clear_away

        # A signal, because documents also go when Django cascades from a collection or an account.
        pre_delete.connect(clear_away, sender="rag.Document")
