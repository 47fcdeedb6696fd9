"""Django's settings. Whatever an admin may change comes from the environment (see docs/running.md)."""

import os
import sys
from ipaddress import ip_network
from pathlib import Path
from urllib.parse import unquote, urlsplit

from django.conf import global_settings

from common.logs import is_worth_logging
from companion.running.local.config import database_settings, load_config

CONFIG = load_config()

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
BASE_DIR = _package if (_package / "templates").is_dir() else _package.parent

SECRET_KEY = CONFIG.secret_key()
DEBUG = os.environ.get("COMPANION_DEBUG") == "1"

PUBLIC_URL = CONFIG.public_url
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", _public.hostname or "localhost"]
ALLOWED_HOSTS += os.environ.get("COMPANION_ALLOWED_HOSTS", "").replace(",", " ").split()
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
BEHIND_PROXY = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _public.scheme == "https"
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_PROXY else None
SECURE_HSTS_SECONDS = 180 * 86400 if BEHIND_PROXY else 0
SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]  # HSTS for a whole domain is its owner's decision
if _public.hostname in ("localhost", "127.0.0.1", "::1"):  # where TLS has nothing to protect
    SILENCED_SYSTEM_CHECKS += ["security.W004", "security.W008", "security.W012", "security.W016"]
# Cookies ignore ports, so two instances on one machine would sign each other out.
SESSION_COOKIE_NAME = f"companion_session_{_public.port or 0}"
CSRF_COOKIE_NAME = f"companion_csrf_{_public.port or 0}"

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_otp",
    "django_otp.plugins.otp_totp",
    "ninja",
    "search",
    "rag",
    "memory",
    "companion",
    "companion.accounts",
    "companion.sso",
    "companion.providers",
    "companion.personas",
    "companion.chat",
    "companion.tutor",
    "companion.classes",
    "companion.conclusions",
    "companion.ledger",
    "companion.replies",
    "companion.moving",
    "companion.connectors",
]
if "runserver" in sys.argv:  # loading Twisted would cost every worker time and memory
    INSTALLED_APPS.insert(0, "daphne")

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "companion.middleware.Pages",
]

ROOT_URLCONF = "companion.urls"
ASGI_APPLICATION = "companion.asgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["common.icons", "django.templatetags.i18n", "django.templatetags.static"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

_database = database_settings(CONFIG.database_url)
_database["OPTIONS"]["pool"] = {
    "min_size": 1,
    "max_size": int(os.environ.get("COMPANION_CONNECTIONS") or 8),
    "max_idle": 120,
    "timeout": 30,
}
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "CONN_HEALTH_CHECKS": True, **_database}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = CONFIG.redis_url
# Redis shares published messages between its numbered databases, so the prefix keeps installations apart.
CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL], "prefix": f"companion.{DATABASES['default']['NAME']}"},
    }
}

CELERY_BROKER_URL = CONFIG.broker_url
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_IMPORTS = ["common.tasks"]
CELERY_TASK_IGNORE_RESULT = True
CELERY_RESULT_BACKEND_THREAD_SAFE = True  # there is none, and each thread would look for it again
CELERY_TASK_PUBLISH_RETRY = False  # the job's row is the truth, and the sweep sends a lost wake-up again
CELERY_TASK_DEFAULT_QUEUE = "replies"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULE = {
    "sweep-jobs": {"task": "companion.tasks.sweep_jobs", "schedule": 10, "options": {"expires": 10}},
    "library-upkeep": {"task": "rag.tasks.keep_up", "schedule": 20, "options": {"expires": 20, "queue": "ingest"}},
    "stale-memory-vectors": {
        "task": "memory.tasks.find_stale_vectors",
        "schedule": 120,
        "options": {"queue": "distill"},
    },
    "erase-forgotten": {"task": "memory.tasks.erase_forgotten", "schedule": 20, "options": {"expires": 20}},
    "summaries": {"task": "memory.tasks.summarise", "schedule": 30, "options": {"expires": 10, "queue": "distill"}},
    "unchecked-conclusions": {
        "task": "companion.conclusions.tasks.review_conclusions",
        "schedule": 30,
        "options": {"expires": 30, "queue": "distill"},
    },
    "stale-conclusion-vectors": {
        "task": "companion.conclusions.tasks.embed_stale",
        "schedule": 120,
        "options": {"expires": 120, "queue": "distill"},
    },
    "ledger-retention": {"task": "companion.ledger.tasks.erase_old_content", "schedule": 3600},
    "log-retention": {"task": "companion.accounts.tasks.delete_old_log_entries", "schedule": 3600},
    "queue-depth": {"task": "companion.ledger.tasks.sample_queues", "schedule": 60, "options": {"expires": 60}},
    "questions": {
        "task": "companion.tutor.tasks.prepare_questions",
        "schedule": 20,
        "options": {"expires": 20, "queue": "distill"},
    },
    "backups": {
        "task": "companion.tasks.keep_daily_backups",
        "schedule": 1800,
        "options": {"expires": 1800, "queue": "ingest"},
    },
    "connectors": {"task": "companion.connectors.tasks.start_due_syncs", "schedule": 60, "options": {"expires": 60}},
    "temporary-chats": {"task": "companion.chat.tasks.delete_old_temporary_chats", "schedule": 600},
}
_replies = os.environ.get("COMPANION_REPLIES_AT_ONCE") or "4"
if not (_replies.isdecimal() and 1 <= int(_replies) <= 100):
    sys.exit("COMPANION_REPLIES_AT_ONCE must be a number from 1 to 100.")
REPLIES_AT_ONCE = int(_replies)

AUTH_USER_MODEL = "accounts.User"
PASSWORD_HASHERS = ["companion.accounts.passwords.Hasher", *global_settings.PASSWORD_HASHERS[1:]]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
OTP_TOTP_ISSUER = "Companion"
_mail = urlsplit(os.environ.get("COMPANION_EMAIL_URL", ""))
if _mail.geturl() and not (_mail.scheme in ("smtp", "smtps", "smtp+insecure") and _mail.hostname):
    sys.exit(
        "COMPANION_EMAIL_URL must look like smtp://user:password@host:587, or start with smtps:// or smtp+insecure://."
    )
EMAIL_HOST = _mail.hostname or ""
EMAIL_PORT = _mail.port or {"smtps": 465, "smtp": 587}.get(_mail.scheme, 25)
EMAIL_HOST_USER = unquote(_mail.username or "")
EMAIL_HOST_PASSWORD = unquote(_mail.password or "")
EMAIL_USE_TLS = _mail.scheme == "smtp"
EMAIL_USE_SSL = _mail.scheme == "smtps"
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = os.environ.get("COMPANION_EMAIL_FROM") or f"companion@{_public.hostname}"
LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign_in"

LANGUAGE_CODE = os.environ.get("COMPANION_LANGUAGE", "en")
LOCALE_PATHS = [CONFIG.home / "locale"]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
STATIC_ROOT = CONFIG.home / "static"  # only for collectstatic: the web process serves the files where they lie
MEDIA_ROOT = CONFIG.home / "uploads"
if _bucket := os.environ.get("COMPANION_S3_BUCKET"):
    _s3 = {"bucket_name": _bucket, "endpoint_url": os.environ.get("COMPANION_S3_URL"), "max_memory_size": 8 << 20}
    STORAGES = {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": _s3},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
FILE_UPLOAD_PERMISSIONS = 0o600
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "private": {
            "()": "common.logs.PrivateFormatter",
            "with_exception_text": DEBUG,
            "as_json": os.environ.get("COMPANION_LOG_FORMAT") == "json",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private", "filters": [is_worth_logging]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}

# Dotted paths of functions that return the model to use.
CHAT_MODEL = "companion.providers.choosing.chat_model"
DISTILLING_MODEL = "companion.providers.choosing.distilling_model"
EMBEDDER = os.environ.get("COMPANION_EMBEDDER_FACTORY", "companion.providers.choosing.embedder")
MODEL_USES_TOOLS = bool(CONFIG.model_url) and os.environ.get("COMPANION_MODEL_TOOLS") == "1"
_timeout = os.environ.get("COMPANION_MODEL_TIMEOUT") or "45"
if not (_timeout.isdecimal() and 1 <= int(_timeout) <= 600):
    sys.exit("COMPANION_MODEL_TIMEOUT must be a number of seconds from 1 to 600.")
MODEL_TIMEOUT = int(_timeout)
JUDGING_EMBEDDER = "companion.providers.configured.embedder"  # always the built-in one, so that these words never leave
CHECKING_EMBEDDER = JUDGING_EMBEDDER
RERANKER = "companion.providers.configured.reranker"
MULTILINGUAL_RERANKER = "companion.providers.configured.multilingual_reranker"
ENTAILMENT = "companion.providers.configured.entailment"
READER = "companion.providers.configured.reader"

# The library
LIBRARY_PARSERS = os.environ.get("COMPANION_PARSERS", "").replace(",", " ").split()
LIBRARY_CHUNKER = os.environ.get("COMPANION_CHUNKER", "structure")
LIBRARY_OCR_LANGUAGES = os.environ.get("COMPANION_OCR_LANGUAGES", "")
LIBRARY_CORRECTIONS = os.environ.get("COMPANION_CORRECTIONS", "").replace(",", " ").split()
LIBRARY_MAX_FILE_MB = 200
LIBRARY_MAX_PAGES = 5000
LIBRARY_QUOTA = "companion.accounts.limits.storage_bytes"  # dotted path of a function that returns each user's bytes
# Private networks from which an admin may add a document by its web address.
ALLOWED_NETWORKS = []
for _network in os.environ.get("COMPANION_ALLOWED_NETWORKS", "").replace(",", " ").split():
    try:
        ALLOWED_NETWORKS.append(ip_network(_network, strict=False))
    except ValueError:
        sys.exit(f"COMPANION_ALLOWED_NETWORKS takes networks such as 192.168.1.0/24, and {_network} is not one.")
# Dotted paths of functions that return these executables, and fetch them if need be.
TESSERACT = "companion.running.local.programs.tesseract"
RCLONE = "companion.running.local.programs.rclone"
