from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "companion.chat"

    def ready(self) -> None:
        from companion.care.concern import is_plain_from_spelling
        from companion.care.crisis import is_of_concern
        from companion.chat import erasing
        from memory.cutting import on_find_messages
        from memory.forget import on_erase_words
        from memory.vetoes import never_keep

        never_keep(is_plain_from_spelling, is_of_concern)
        on_erase_words(erasing.erase_words)
        on_find_messages(erasing.unrecorded_messages)
