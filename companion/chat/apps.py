from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "companion.chat"

    def ready(self) -> None:
        from companion.chat import erasing
        from memory.cutting import on_find_messages
        from memory.forget import on_erase_words

        on_erase_words(erasing.erase_words)
        on_find_messages(erasing.unrecorded_messages)
