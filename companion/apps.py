from django.apps import AppConfig


class CompanionConfig(AppConfig):
    name = "companion"

    def ready(self) -> None:
        import companion.celery  # noqa: F401  (makes it the app that every process sends tasks through)
