from django.apps import AppConfig


class LedgerConfig(AppConfig):
    name = "companion.ledger"

    def ready(self) -> None:
        from companion.ledger import erasing, recording
        from memory.changes import on_change
        from memory.forgetting.erasing import on_forget
        from memory.privacy.reach import on_reach_change

        on_change(recording.record_memory_change)
        on_forget(erasing.forget)
        on_reach_change(erasing.follow_reach)
