"""The product's settings with scripted models."""

import os
import tempfile

os.environ.setdefault("COMPANION_SECRET_KEY", "for tests only")
os.environ["COMPANION_HOME"] = os.path.join(tempfile.gettempdir(), f"companion-tests-{os.getpid()}")  # noqa: PTH118

from companion.settings import *  # noqa: F403
from companion.settings import CHANNEL_LAYERS, DATABASES, LOGGING

DATABASES["default"]["TEST"] = {"NAME": f"test_companion_{os.getpid()}"}
CHANNEL_LAYERS["default"]["CONFIG"]["prefix"] = f"test.{os.getpid()}"
LOGGING["formatters"]["private"]["with_exception_text"] = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
os.environ.pop("COMPANION_BACKUP_PASSPHRASE", None)
CELERY_BROKER_URL = "memory://"  # the work_off fixture plays the workers

CHAT_MODEL = "tests.scripted.chat_model"
DISTILLING_MODEL = "tests.scripted.learner"
EMBEDDER = CHECKING_EMBEDDER = "tests.scripted.embedder"
ENTAILMENT = "tests.scripted.entailment"
JUDGING_EMBEDDER = "tests.scripted.no_embedder"
READER = "tests.scripted.reader"
RERANKER = "tests.scripted.reranker"
MULTILINGUAL_RERANKER = "tests.scripted.multilingual_reranker"
