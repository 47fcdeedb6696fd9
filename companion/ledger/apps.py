from django.apps import AppConfig


class LedgerConfig(AppConfig):
    name = "companion.ledger"

    def ready(self) -> None:
        from companion.ledger import erasing, recording
        from memory.changes import on_change
        from memory.forget import on_forget

        on_change(recording.record_memory_change)
        on_forget(erasing.forget)
