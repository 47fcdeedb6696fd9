from typing import Any

from django.apps import AppConfig
from django.db.models.signals import pre_delete


class MovingConfig(AppConfig):
    name = "companion.moving"

    def ready(self) -> None:
        pre_delete.connect(_discard_file, sender=self.get_model("Import"))


def _discard_file(instance: Any, **_: Any) -> None:
    from rag.files import discard

    discard(instance.file.name)
